#pragma once

#include <functional>

#include "sketch/model/sketch.hpp"
#include "tree/unit_tree.hpp"

// Puts the record sample of a sketch on trees.

namespace statsreduce {

/// Calls `visit` for each kept unit that is an element, with its nodes on the tree.
void for_each_kept_unit(const SketchData& sketch, UnitTree& tree,
                        const std::function<void(const SampledUnit&, const UnitNodes&)>& visit);

/// For a sketch that kept everything: builds each document whole, and calls `visit` with its first unit.
void for_each_document(const SketchData& sketch, Tree& tree, const std::function<void(const SampledUnit&)>& visit);

}  // namespace statsreduce
