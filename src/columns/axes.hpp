#pragma once

#include <span>

#include "base/lists.hpp"
#include "columns/namespaces.hpp"
#include "tree/tree.hpp"
#include "xpath/expression.hpp"

namespace statsreduce {

/// Each row is in document order, and has no node twice. Each item is in some row.
using Nodes = Lists<NodeId>;

/// For each source, the nodes on the step's axis that pass its test. The sources are in document order and all differ.
/// Rows that overlap share their items, so all earlier siblings of each of n elements take time and memory for n.
/// With `finds_names_below`, a name that is only known to be somewhere below counts as a descendant.
Nodes along_axis(const Tree& tree, NamespaceFinder& namespaces, const PathStep& step, std::span<const NodeId> sources,
                 bool finds_names_below);

/// For each row of `sources`, all that `reached` has for its items.
Nodes reached_from(std::span<const Slice> sources, Nodes reached);

Nodes united(const Nodes& one, const Nodes& other);

}  // namespace statsreduce
