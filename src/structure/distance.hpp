#pragma once

#include "sketch/model/sketch.hpp"
#include "statsreduce/structure.hpp"

namespace statsreduce {

Comparison compare_sketches(const SketchData& a, const SketchData& b, unsigned k, double confidence,
                            std::size_t most_changes);

}  // namespace statsreduce
