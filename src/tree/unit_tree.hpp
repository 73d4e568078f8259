#pragma once

#include <span>
#include <vector>

#include "scan/splitter.hpp"
#include "tree/tree.hpp"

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
  UnitNodes place(UnitKind kind, std::uint32_t leading_rank, std::string_view bytes);

  [[nodiscard]] const Tree& tree() const { return tree_; }

 private:
  Tree tree_;
  std::vector<std::pair<std::uint64_t, Tree::Mark>> levels_;
  std::uint64_t context_ = 0;
  const Shard* shard_ = nullptr;
};

}  // namespace statsreduce
