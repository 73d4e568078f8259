#pragma once

#include <functional>
#include <span>
#include <vector>

#include "query/evaluator.hpp"
#include "query/tree.hpp"

namespace statsreduce {

/// Puts one unit after another on a tree, below its ancestors' contexts.
class UnitTree {
 public:
  explicit UnitTree(Tree::Texts texts) : tree_(texts) {}

  /// Whether the ancestors of the last unit serve for one with this context in this shard.
  [[nodiscard]] bool is_under(std::uint64_t context, const Shard* shard) const {
    return context == context_ && shard == shard_ && !tree_.wants_restart();
  }
  /// Outermost first. For a container's own unit, the last is that container.
  void go_under(std::uint64_t context, const Shard* shard, std::span<const Ancestor> ancestors);

  /// `bytes` must be padded.
  Owned place(UnitKind kind, std::uint32_t leading_rank, std::string_view bytes);

  [[nodiscard]] const Tree& tree() const { return tree_; }

 private:
  Tree tree_;
  std::vector<std::pair<std::uint64_t, Tree::Mark>> levels_;
  std::uint64_t context_ = 0;
  const Shard* shard_ = nullptr;
};

/// Calls `visit(unit, its nodes, its probability)` for each kept unit that is an element.
void for_each_kept_unit(const SketchData& sketch, UnitTree& tree,
                        const std::function<void(const KeptUnit&, const Owned&, double)>& visit);

/// For a sketch that kept everything: builds each document whole, and calls `visit` with its first unit.
void for_each_document(const SketchData& sketch, Tree& tree, const std::function<void(const KeptUnit&)>& visit);

}  // namespace statsreduce
