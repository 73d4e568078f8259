// How a unit gets into the record sample. It has one random draw u, and a feature keeps it if weight/u is above that
// feature's threshold. Say the sample keeps one order in 100, and one of amount 50 with a chance of 1 in 20:
//
//   the scanner's loop    adds up bounds on all those chances, here 0.05 and a little: the unit's score
//   on_small_records      u = 0.7 is above the score, as for most units, and that is all that the unit costs
//   on_unit               u = 0.03 is below it, so the unit is weighed; the amount's feature admits it
#include "sketch/build/builder.hpp"

#include "outline/xml_pass.hpp"
#include "sketch/build/node_sampler.hpp"
#include "sketch/build/value_counter.hpp"
#include "sketch/model/scrub.hpp"

namespace statsreduce {
namespace {

/// The draw that random bits give, rounded down to compare with rates.
constexpr std::uint64_t as_rate(std::uint64_t bits) { return bits / (UINT64_MAX / kCertain + 1); }

class SketchBuilder final : public UnitConsumer {
 public:
  SketchBuilder(UnitReader& units, const SketchOptions& options)
      : units_(units),
        sketch_(options),
        drop_(options.drop, options.size),
        records_(options.size),
        uniform_(records_.features().uniform()),
        elements_(records_.features().elements()),
        values_(records_.features(), drop_, repeats_),
        nodes_(*sketch_.nodes, units.scanner(), drop_) {
    units.observe_fields(values_);
    units.keep_out(drop_);
  }

  void on_shard_begin(std::uint64_t offset) override {
    std::vector<NodeSampler::OpenContainer> containers;
    for (const Container& container : units_.splitter().containers())
      containers.push_back({container.path, random_bits(container.offset)});
    nodes_.start(units_.shard_id(), offset, containers, units_.settings().may_be_included ? units_.shard().input : 0);
  }

  void on_small_records(std::span<const SmallRecord> records, const Splitter& splitter) override {
    const std::uint64_t seed = sketch_.options.seed;
    const std::uint64_t shard = units_.shard_id();
    const std::uint64_t window = units_.scanner().window_offset();
    const std::uint64_t uniform = to_rate(uniform_.rate());
    const std::uint64_t per_element = to_rate(elements_.rate());
    const std::uint64_t per_node = to_rate(nodes_.rate());
    for (const SmallRecord& record : records) {
      const std::uint64_t bits = unit_bits(seed, shard, window + record.begin);
      if (as_rate(bits) < std::max({uniform, record.elements * per_element, record.score}) ||
          as_rate(NodeSampler::first_draw(bits)) < record.elements * per_node) [[unlikely]]
        on_unit(splitter.unit_of(record));
    }
  }

  void on_unit(const Unit& unit) override {
    const std::uint64_t bits = random_bits(unit.offset);
    if (as_rate(bits) < unit.score) values_.weigh(unit, units_.scanner(), as_rate(bits), weighted_);
    offer_to_features(unit, to_unit_interval(bits));
    nodes_.offer(unit, bits);
  }

  void on_inclusion(std::uint64_t input, std::uint64_t /*offset*/) override {
    nodes_.pass_inclusion(input, units_.splitter().cursor().token, *units_.splitter().containers().back().path);
  }

  void on_batch_end(std::uint64_t bytes, std::size_t tokens) override {
    repeats_.look(units_.scanner().tape(), tokens, units_.splitter().containers());
    nodes_.catch_up();
    nodes_.tape_released(tokens);
    records_.features().add_input(bytes);
    records_.tidy();
  }

  void on_shard_end() override { nodes_.finish(units_.scanner().position()); }

  SketchData finish(Outline&& outline) {
    static_cast<Outline&>(sketch_) = std::move(outline);
    Stratum& stratum = sketch_.strata[SampleRules::current()];
    *stratum.sample = std::move(records_);
    scrub_outline(sketch_, drop_);
    stratum.sample->settle();
    stratum.update_extent();
    return std::move(sketch_);
  }

 private:
  [[nodiscard]] std::uint64_t random_bits(std::uint64_t offset) const {
    return unit_bits(sketch_.options.seed, units_.shard_id(), offset);
  }

  void offer_to_features(const Unit& unit, double draw) {
    if (admitted_.size() < weighted_.size() + 2) admitted_.resize(weighted_.size() + 2);
    std::size_t count = 0;
    const auto consider = [&](Feature& feature, double weight) {
      admitted_[count] = {&feature, weight / draw};
      count += feature.kept.admits(weight / draw) ? 1U : 0U;
    };
    consider(uniform_, 1);
    consider(elements_, unit.elements);
    for (Feature* feature : weighted_) consider(*feature, std::exchange(feature->weight, 0));
    weighted_.clear();
    if (count == 0) return;
    const std::uint64_t context = units_.add_contexts(units_.splitter().containers(), records_.contexts());
    const KeptUnit kept{units_.shard_id(), unit.offset, context, 0, static_cast<std::uint16_t>(unit.leading_rank),
                        unit.kind};
    const Path& parent = unit.kind == UnitKind::text ? *unit.path : *unit.path->parent;
    records_.add(kept, units_.without_dropped(unit.bytes, parent), std::span(admitted_).first(count));
  }

  UnitReader& units_;
  SketchData sketch_;
  DropRule drop_;
  RecordSample records_;
  Feature& uniform_;
  Feature& elements_;
  RepeatFinder repeats_;
  ValueCounter values_;
  NodeSampler nodes_;
  std::vector<Feature*> weighted_;  ///< For the unit at hand.
  std::vector<Admission> admitted_;
};

}  // namespace

PassOf<SketchData> sketch_pass(const SketchOptions& options) { return xml_pass<SketchBuilder>(options); }

}  // namespace statsreduce
