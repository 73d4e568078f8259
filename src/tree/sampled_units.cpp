#include "tree/sampled_units.hpp"

#include "base/invariant.hpp"

namespace statsreduce {
namespace {

class DocumentBuilder {
 public:
  DocumentBuilder(const SketchData& sketch, Tree& tree) : sketch_(sketch), units_(sketch.sampled_units()), tree_(tree) {
    for (const std::uint64_t shard : sketch.shard_order()) {
      if (const Inclusion* inclusion = sketch.inclusion_of(shard))
        included_[inclusion->shard].emplace(inclusion->offset, shard);
    }
  }

  /// Adds a shard's units below the open element. `before_root` is called before each of its documents.
  void add_shard(std::uint64_t shard, const std::function<void(const SampledUnit&)>& before_root) {
    std::vector<std::uint64_t> open;
    const auto go_to = [&](std::uint64_t context) {
      for (; !open.empty() && open.back() != context; open.pop_back()) tree_.close();
    };
    auto inclusions = included_[shard];
    const auto add_included_before = [&](std::uint64_t offset) {
      for (; !inclusions.empty() && inclusions.begin()->first < offset; inclusions.erase(inclusions.begin())) {
        go_to(sketch_.inclusion_of(inclusions.begin()->second)->context);
        add_shard(inclusions.begin()->second, {});
      }
    };
    for (const SampledUnit& unit : std::ranges::equal_range(units_, shard, {}, &KeptUnit::shard)) {
      add_included_before(unit.offset);
      const bool container = unit.kind == UnitKind::container;
      go_to(container ? sketch_.context(unit.context).parent : unit.context);
      if (open.empty() && before_root) before_root(unit);
      tree_.append(unit.bytes, &sketch_.shards.at(shard));
      if (container) open.push_back(unit.context);
    }
    add_included_before(UINT64_MAX);
    go_to(0);
  }

 private:
  const SketchData& sketch_;
  std::vector<SampledUnit> units_;
  Tree& tree_;
  std::map<std::uint64_t, std::multimap<std::uint64_t, std::uint64_t>> included_;  ///< By shard and offset.
};

}  // namespace

void for_each_kept_unit(const SketchData& sketch, UnitTree& tree,
                        const std::function<void(const SampledUnit&, const UnitNodes&)>& visit) {
  const Shard* shard = nullptr;
  std::uint64_t shard_id = 0;
  for (const SampledUnit& unit : sketch.sampled_units()) {
    if (shard == nullptr || unit.shard != shard_id) {
      shard_id = unit.shard;
      shard = &sketch.shards.at(shard_id);
    }
    if (unit.kind == UnitKind::text) continue;
    if (!tree.is_under(unit.context, shard))
      tree.go_under(unit.context, shard, sketch.ancestors(unit.shard, unit.context));
    visit(unit, tree.place(unit.kind, unit.leading_rank, unit.bytes));
  }
}

void for_each_document(const SketchData& sketch, Tree& tree, const std::function<void(const SampledUnit&)>& visit) {
  invariant(sketch.is_whole(), "documents are built only from all their units");
  DocumentBuilder builder(sketch, tree);
  const SampledUnit* root = nullptr;
  const auto finish_document = [&] {
    if (root != nullptr) visit(*root);
    tree.rewind({});
  };
  for (const std::uint64_t shard : sketch.shard_order()) {
    if (sketch.inclusion_of(shard) != nullptr) continue;
    builder.add_shard(shard, [&](const SampledUnit& next) {
      finish_document();
      root = &next;
    });
  }
  finish_document();
}

}  // namespace statsreduce
