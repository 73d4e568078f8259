#pragma once

#include <set>
#include <string>
#include <vector>

#include "sketch/model/sketch.hpp"
#include "tree/sampled_batches.hpp"

namespace statsreduce {

/// A sampled node in the global tree, which has each included shard's root in place of its inclusion.
struct PlacedNode {
  const SampledNode* node = nullptr;
  const Shard* shard = nullptr;
  std::uint64_t begin = 0;  ///< a is above b exactly when a.begin < b.begin < a.end.
  std::uint64_t end = 0;
  std::string path;
  NameSet below;
};

/// The node sample, composed, in document order.
std::vector<PlacedNode> place_nodes(const SketchData& sketch);

/// Visits each sampled node, on a tree of its ancestors by name, the node and what its neighbourhood has below it, and
/// those of `names` that are anywhere below it.
void for_each_neighbourhood(const SketchData& sketch, const std::set<std::string>& names, const BatchVisitor& visit);

}  // namespace statsreduce
