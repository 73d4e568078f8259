#include "tree/sampled_batches.hpp"

#include <numeric>

#include "base/fail.hpp"
#include "base/invariant.hpp"

namespace statsreduce {
namespace {

/// Keeps a batch and its columns in the second cache.
constexpr NodeId kNodesInABatch = 4096;

class SampledBatches {
 public:
  SampledBatches(const SketchData& sketch, const Projection& projection)
      : sketch_(sketch), builder_(projection, Batch::Source::record_sample), records_(projection) {}

  [[nodiscard]] const Batch& batch() const { return builder_.batch; }

  /// Whether the unit can join those that are in the batch.
  bool takes(const SampledUnit& unit) {
    return builder_.takes(unit.context, shard_of(unit)) &&
           batch().tree.size() < builder_.batch.context_nodes + kNodesInABatch && !records_.is_full();
  }

  void add(const SampledUnit& unit) {
    if (batch().units.empty() && !builder_.takes(unit.context, shard_of(unit))) go_above(unit);
    if (unit.kind == UnitKind::container || unit.leading_rank > 0)
      return builder_.add_from_context(unit.leading_rank, unit.offset, unit.probability);
    Tree& tree = builder_.batch.tree;
    const Tree::Mark before = tree.mark();
    const std::string_view bytes = unit.bytes;
    tree.set_origin({0, batch().shard});
    records_.add(tree, bytes.substr(std::min(bytes.find('<'), bytes.size())), true);
    if (tree.open() != before.open) fail(Fault::input, "the sketch is damaged: a record is cut short");
    builder_.add_record(before.size, tree.size(), unit.offset, unit.probability);
  }

  void clear() {
    builder_.clear();
    records_.forget_if_full();
  }

 private:
  const Shard* shard_of(const SampledUnit& unit) {
    if (shard_ == nullptr || unit.shard != shard_id_) {
      shard_id_ = unit.shard;
      shard_ = &sketch_.shards.at(shard_id_);
    }
    return shard_;
  }

  void go_above(const SampledUnit& unit) {
    std::vector<BatchBuilder::Level> levels;
    for (const Ancestor& ancestor : sketch_.ancestors(unit.shard, unit.context)) levels.push_back({ancestor});
    builder_.go_under(unit.context, shard_of(unit), levels);
  }

  const SketchData& sketch_;
  BatchBuilder builder_;
  TextShredder records_;
  const Shard* shard_ = nullptr;
  std::uint64_t shard_id_ = 0;
};

class DocumentBuilder {
 public:
  DocumentBuilder(const SketchData& sketch, TextShredder& shredder, Tree& tree)
      : sketch_(sketch), units_(sketch.sampled_units()), shredder_(shredder), tree_(tree) {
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
      tree_.set_origin({0, &sketch_.shards.at(shard)});
      shredder_.add(tree_, unit.bytes);
      if (container) open.push_back(unit.context);
    }
    add_included_before(UINT64_MAX);
    go_to(0);
  }

 private:
  const SketchData& sketch_;
  std::vector<SampledUnit> units_;
  TextShredder& shredder_;
  Tree& tree_;
  std::map<std::uint64_t, std::multimap<std::uint64_t, std::uint64_t>> included_;  ///< By shard and offset.
};

}  // namespace

std::vector<SampledUnit> units_in_document_order(const SketchData& sketch) {
  std::map<std::uint64_t, std::vector<std::uint64_t>> places;  // of each shard: the way to it through the inclusions
  for (const std::uint64_t shard : sketch.shard_order()) {
    const Inclusion* inclusion = sketch.inclusion_of(shard);
    std::vector<std::uint64_t> place = inclusion != nullptr ? places[inclusion->shard] : std::vector<std::uint64_t>{};
    if (inclusion != nullptr) place.push_back(inclusion->offset);
    place.push_back(places.size());
    places[shard] = std::move(place);
  }
  const std::vector<SampledUnit> units = sketch.sampled_units();
  std::vector<std::vector<std::uint64_t>> keys;
  for (const KeptUnit& unit : units) keys.emplace_back(places[unit.shard]).push_back(unit.offset);
  std::vector<std::size_t> order(units.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) -> const auto& { return keys[i]; });
  std::vector<SampledUnit> ordered;
  ordered.reserve(units.size());
  for (const std::size_t i : order) ordered.push_back(units[i]);
  return ordered;
}

void for_each_sampled_batch(const SketchData& sketch, std::span<const SampledUnit> units, const Projection& projection,
                            const BatchVisitor& visit) {
  SampledBatches batches(sketch, projection);
  const auto end_batch = [&] {
    if (!batches.batch().units.empty()) visit(batches.batch());
    batches.clear();
  };
  for (const SampledUnit& unit : units) {
    if (unit.kind == UnitKind::text) continue;
    if (!batches.takes(unit)) end_batch();
    batches.add(unit);
  }
  end_batch();
}

void for_each_kept_unit(const SketchData& sketch, TextNodes texts,
                        const std::function<void(const SampledUnit&, const Tree&, const UnitNodes&)>& visit) {
  const Projection everything = Projection::everything(texts);
  SampledBatches batches(sketch, everything);
  for (const SampledUnit& unit : sketch.sampled_units()) {
    if (unit.kind == UnitKind::text) continue;
    batches.add(unit);
    const Batch& batch = batches.batch();
    const bool is_element = !batch.units.empty() && batch.units[0].root() < batch.tree.size() &&
                            batch.tree[batch.units[0].root()].kind == Node::element;
    if (!is_element) fail(Fault::input, "the sketch is damaged: a record has no tag");
    visit(unit, batch.tree, batch.units[0]);
    batches.clear();
  }
}

void for_each_document(const SketchData& sketch, bool reads_text_nodes, const BatchVisitor& visit) {
  invariant(sketch.is_whole(), "documents are built only from all their units");
  // A container's text is that of its parts, so none of them may be left out.
  const Projection everything = Projection::everything(reads_text_nodes ? TextNodes::xpath : TextNodes::runs);
  TextShredder shredder(everything);
  Batch batch{.source = Batch::Source::record_sample};
  DocumentBuilder builder(sketch, shredder, batch.tree);
  const SampledUnit* root = nullptr;
  const auto finish_document = [&] {
    if (root != nullptr) {
      batch.units = {{0, batch.tree.size(), root->offset}};
      batch.shard = &sketch.shards.at(root->shard);
      visit(batch);
    }
    batch.tree.rewind({});
    shredder.forget_if_full();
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
