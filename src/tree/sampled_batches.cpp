#include "tree/sampled_batches.hpp"

#include <numeric>

#include "base/fail.hpp"
#include "base/invariant.hpp"
#include "tree/condensed_reader.hpp"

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
  bool takes(const KeptUnit& unit) {
    return builder_.takes(unit.context, shard_of(unit)) &&
           batch().tree.size() < builder_.batch.context_nodes + kNodesInABatch && !records_.is_full();
  }

  /// `add_record(tree)` puts its nodes on the tree, unless its context has them.
  template <class AddRecord>
  void add(const KeptUnit& unit, double probability, const AddRecord& add_record) {
    if (batch().units.empty()) start_batch(unit);
    if (unit.is_in_context()) return builder_.add_from_context(unit.leading_rank, unit.offset, probability);
    Tree& tree = builder_.batch.tree;
    const Tree::Mark before = tree.mark();
    if (before.size == batch().context_nodes) tree.set_origin({0, batch().shard});
    add_record(tree);
    if (tree.open() != before.open) fail(Fault::input, "the sketch is damaged: a record is cut short");
    builder_.add_record(before.size, tree.size(), unit.offset, probability);
  }

  void add(const SampledUnit& unit) {
    const std::string_view from_tag = unit.bytes.substr(std::min(unit.bytes.find('<'), unit.bytes.size()));
    add(unit, unit.probability, [&](Tree& tree) { records_.add(tree, from_tag, true); });
  }

  /// Before a unit that the batch cannot take, and at the end.
  void end_batch(const BatchVisitor& visit) {
    if (!batch().units.empty()) visit(batch());
    clear();
  }

  void add_or_visit(const SampledUnit& unit, const BatchVisitor& visit) {
    if (unit.kind == UnitKind::text) return;
    if (!takes(unit)) end_batch(visit);
    add(unit);
  }

  void clear() {
    builder_.clear();
    records_.forget_if_full();
  }

 private:
  const Shard* shard_of(const KeptUnit& unit) {
    if (shard_ == nullptr || unit.shard != shard_id_) {
      shard_id_ = unit.shard;
      shard_ = &sketch_.shards.at(shard_id_);
    }
    return shard_;
  }

  void start_batch(const KeptUnit& unit) {
    if (builder_.takes(unit.context, shard_of(unit))) return;
    std::vector<BatchBuilder::PlacedAncestor> ancestors;
    for (const Ancestor& ancestor : sketch_.ancestors(unit.shard, unit.context)) ancestors.push_back({ancestor});
    builder_.go_under(unit.context, shard_of(unit), ancestors);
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
  for (const SampledUnit& unit : units) batches.add_or_visit(unit, visit);
  batches.end_batch(visit);
}

SampledBlocks::SampledBlocks(const SketchData& sketch, Level level) : sketch_(sketch), tables_(sketch.tables(level)) {
  for (const std::shared_ptr<const SampleTable>& table : tables_) {
    for (const Block& block : table->blocks) blocks_.emplace_back(&block, table->vocabulary.get());
  }
}

void SampledBlocks::for_each_batch(std::size_t place, const Projection& projection, const BatchVisitor& visit) const
    try {
  const auto [block, vocabulary] = blocks_[place];
  SampledBatches batches(sketch_, projection);
  if (vocabulary == nullptr) {
    block->for_each_with_xml([&](const SampledUnit& unit) { batches.add_or_visit(unit, visit); });
    return batches.end_batch(visit);
  }
  CondensedReader records(*block, *vocabulary, projection);
  block->units->for_each([&](const KeptUnit& unit, double probability) {
    if (!batches.takes(unit)) batches.end_batch(visit);
    batches.add(unit, probability, [&](Tree& tree) { records.add_record(tree); });
  });
  batches.end_batch(visit);
} catch (const MalformedArchive& error) {
  fail(Fault::input, "the sketch is damaged: {}", error.what());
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
