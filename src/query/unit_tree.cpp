#include "query/unit_tree.hpp"

#include "base/fail.hpp"

namespace statsreduce {
namespace {

class DocumentBuilder {
 public:
  DocumentBuilder(const SketchData& sketch, Tree& tree) : sketch_(sketch), tree_(tree) {
    for (const std::uint64_t shard : sketch.shard_order()) {
      if (const Leaf* leaf = sketch.leaf_above(shard)) included_[leaf->shard].emplace(leaf->offset, shard);
    }
  }

  /// Adds a shard's units below the open element. `before_root` is called before each of its documents.
  void add_shard(std::uint64_t shard, const std::function<void(const KeptUnit&)>& before_root) {
    std::vector<std::uint64_t> open;
    const auto go_to = [&](std::uint64_t context) {
      for (; !open.empty() && open.back() != context; open.pop_back()) tree_.close();
    };
    auto leaves = included_[shard];
    const auto add_leaves_before = [&](std::uint64_t offset) {
      for (; !leaves.empty() && leaves.begin()->first < offset; leaves.erase(leaves.begin())) {
        go_to(sketch_.leaf_above(leaves.begin()->second)->context);
        add_shard(leaves.begin()->second, {});
      }
    };
    for (const KeptUnit& unit : std::ranges::equal_range(sketch_.records.units(), shard, {}, &KeptUnit::shard)) {
      add_leaves_before(unit.offset);
      const bool container = unit.kind == UnitKind::container;
      go_to(container ? sketch_.records.contexts().at(unit.context).parent : unit.context);
      if (open.empty() && before_root) before_root(unit);
      tree_.append(sketch_.records.bytes(unit), &sketch_.shards.at(shard));
      if (container) open.push_back(unit.context);
    }
    add_leaves_before(UINT64_MAX);
    go_to(0);
  }

 private:
  const SketchData& sketch_;
  Tree& tree_;
  std::map<std::uint64_t, std::multimap<std::uint64_t, std::uint64_t>> included_;  ///< By shard and offset.
};

}  // namespace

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

Owned UnitTree::place(UnitKind kind, std::uint32_t leading_rank, std::string_view bytes) {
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

void for_each_kept_unit(const SketchData& sketch, UnitTree& tree,
                        const std::function<void(const KeptUnit&, const Owned&, double)>& visit) {
  const std::vector<double> probabilities = sketch.records.probabilities(sketch.options.seed);
  const std::span<const KeptUnit> units = sketch.records.units();
  const Shard* shard = nullptr;
  for (std::size_t i = 0; i < units.size(); ++i) {
    const KeptUnit& unit = units[i];
    if (i == 0 || unit.shard != units[i - 1].shard) shard = &sketch.shards.at(unit.shard);
    if (unit.kind == UnitKind::text) continue;
    if (!tree.is_under(unit.context, shard))
      tree.go_under(unit.context, shard, sketch.ancestors(unit.shard, unit.context));
    visit(unit, tree.place(unit.kind, unit.leading_rank, sketch.records.bytes(unit)), probabilities[i]);
  }
}

void for_each_document(const SketchData& sketch, Tree& tree, const std::function<void(const KeptUnit&)>& visit) {
  DocumentBuilder builder(sketch, tree);
  const KeptUnit* root = nullptr;
  const auto finish_document = [&] {
    if (root != nullptr) visit(*root);
    tree.rewind({});
  };
  for (const std::uint64_t shard : sketch.shard_order()) {
    if (sketch.leaf_above(shard) != nullptr) continue;
    builder.add_shard(shard, [&](const KeptUnit& next) { finish_document(), root = &next; });
  }
  finish_document();
}

}  // namespace statsreduce
