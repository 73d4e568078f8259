#include "tree/unit_tree.hpp"

namespace statsreduce {

void UnitTree::go_under(std::uint64_t context, const Shard* shard, std::span<const Ancestor> ancestors) {
  context_ = context;
  shard_ = shard;
  std::size_t same = 0;
  while (same < std::min(levels_.size(), ancestors.size()) && levels_[same].first == ancestors[same].context) ++same;
  levels_.resize(tree_.wants_restart() ? 0 : same);
  tree_.rewind(levels_.empty() ? Tree::Mark{} : levels_.back().second);
  for (const Ancestor& ancestor : ancestors.subspan(levels_.size())) {
    tree_.append_copy(ancestor.bytes, ancestor.shard);
    levels_.emplace_back(ancestor.context, tree_.mark());
  }
}

UnitNodes UnitTree::place(UnitKind kind, std::uint32_t leading_rank, std::string_view bytes) {
  tree_.rewind(levels_.empty() ? Tree::Mark{} : levels_.back().second);
  const NodeId parent = tree_.open();
  if (kind == UnitKind::container) return {parent, tree_.first_child(parent), levels_.size() == 1};
  // A leading child is on the tree already.
  for (NodeId child = tree_.first_child(parent); leading_rank > 0 && child < tree_.size(); child = tree_.end(child)) {
    if (tree_[child].kind == Node::element && --leading_rank == 0) return {child, tree_.end(child), false};
  }
  const NodeId begin = tree_.size();
  tree_.append(bytes.substr(std::min(bytes.find('<'), bytes.size())), shard_, true);
  return {begin, tree_.size(), levels_.empty()};
}

}  // namespace statsreduce
