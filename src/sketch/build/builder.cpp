// How a unit gets into the record sample. It has one random draw u, and a feature keeps it if weight/u is above that
// feature's threshold. Say the sample keeps one order in 100, and one of amount 50 with a chance of 1 in 20:
//
//   the scanner's loop    adds up bounds on all those chances, here 0.05 and a little: the unit's score
//   on_small_records      u = 0.7 is above the score, as for most units, and that is all that the unit costs
//   on_unit               u = 0.03 is below it, so the unit is weighed; the amount's feature admits it
//
// Each level has its own thresholds, and gets the unit in its own form.
#include "sketch/build/builder.hpp"

#include "outline/xml_pass.hpp"
#include "sketch/build/node_sampler.hpp"
#include "sketch/build/value_counter.hpp"
#include "sketch/model/scrub.hpp"

namespace statsreduce {
namespace {

/// The draw that random bits give, rounded down to compare with rates.
constexpr std::uint64_t as_rate(std::uint64_t bits) { return bits / (UINT64_MAX / kCertain + 1); }

class SketchBuilder : public UnitConsumer {
 public:
  SketchBuilder(UnitReader& units, const SketchOptions& options)
      : units_(units),
        sketch_(options),
        drop_(options.drop, options.size),
        records_(options.size),
        uniform_(records_.features().of_unit(Features::kUniform)),
        elements_(records_.features().of_unit(Features::kElements)),
        bytes_(records_.features().of_unit(Features::kBytes)),
        condenser_(records_, drop_),
        distinct_(*sketch_.distinct, options.seed),
        values_(records_.features(), drop_, distinct_, {repeats_, condenser_, time_gaps_, after_keys_}),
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
    if (records_.has_copy()) return UnitConsumer::on_small_records(records, splitter);
    const std::uint64_t seed = sketch_.options.seed;
    const std::uint64_t shard = units_.shard_id();
    const std::uint64_t window = units_.scanner().window_offset();
    const std::uint64_t uniform = to_rate(uniform_.rate());
    const std::uint64_t per_element = to_rate(elements_.rate());
    const std::uint64_t per_byte = to_rate(bytes_.rate());
    const std::uint64_t per_node = to_rate(nodes_.rate());
    const std::span<const Token> tape = units_.scanner().tape();
    for (const SmallRecord& record : records) {
      Path& path = *tape[record.first_token].transition->boundary.next;
      if (needs_look_within(path, record.elements))
        look_within(path, record.elements, tokens_of(record.first(tape), record.last(tape)));
      const std::uint64_t bits = unit_bits(seed, shard, window + record.begin);
      if (as_rate(bits) < std::max({uniform, record.elements * per_element, record.bytes * per_byte, record.score}) ||
          as_rate(NodeSampler::first_draw(bits)) < record.elements * per_node) [[unlikely]]
        offer(splitter.unit_of(record), bits);
    }
  }

  void on_unit(const Unit& unit) override {
    if (unit.kind == UnitKind::record && needs_look_within(*unit.path, unit.elements))
      look_within(*unit.path, unit.elements, tokens_of(unit.first, unit.last));
    if (records_.has_copy()) records_.copy().add(as_kept(unit), xml_of(unit));
    offer(unit, random_bits(unit.offset));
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
    records_.settle();
    sketch_.strata[SampleRules::current()] = Stratum(std::move(records_));
    sketch_.distinct->settle();
    sketch_.within_records.merge(drop_.names_fields() ? WithinRecords::unknown()
                                                      : WithinRecords{time_gaps_.finish(), true, after_keys_.finish()});
    scrub_outline(sketch_, drop_);
    return std::move(sketch_);
  }

 private:
  [[nodiscard]] std::uint64_t random_bits(std::uint64_t offset) const {
    return unit_bits(sketch_.options.seed, units_.shard_id(), offset);
  }

  [[nodiscard]] RecordTokens tokens_of(TapePosition first, TapePosition last) const {
    return {units_.scanner().tape(), units_.scanner().window().data(), first, last};
  }

  /// For what the summary knows of whole records, sampled or not.
  [[nodiscard]] bool needs_look_within(Path& record, std::uint32_t elements) const {
    return elements > kUncountedElements || time_gaps_.needs_look(record) || after_keys_.needs_look();
  }

  void look_within(Path& path, std::uint32_t elements, const RecordTokens& record) {
    if (elements > kUncountedElements) values_.count_paths(record);
    if (time_gaps_.needs_look(path)) time_gaps_.look(record);
    if (after_keys_.needs_look()) after_keys_.look(record);
  }

  /// Adds its contexts to the sample.
  KeptUnit as_kept(const Unit& unit) {
    const std::uint64_t context = units_.add_contexts(units_.splitter().containers(), records_.contexts());
    return {units_.shard_id(), unit.offset, context, 0, 0, static_cast<std::uint16_t>(unit.leading_rank), unit.kind};
  }

  std::string_view xml_of(const Unit& unit) {
    return units_.without_dropped(unit.bytes, unit.kind == UnitKind::text ? *unit.path : *unit.path->parent);
  }

  void offer(const Unit& unit, std::uint64_t bits) {
    if (as_rate(bits) < unit.score) values_.weigh(unit, units_.scanner(), as_rate(bits), weighted_);
    offer_to_features(unit, to_unit_interval(bits));
    nodes_.offer(unit, bits);
  }

  void offer_to_features(const Unit& unit, double draw) {
    if (admitted_.facts.size() < weighted_.size() + 3) {
      for (const Level level : kLevels) admitted_[level].resize(weighted_.size() + 3);
    }
    ByLevel<std::size_t> admissions;
    const auto consider = [&](Feature & feature, double weight) __attribute__((always_inline)) {
      const double priority = feature.rounded(weight) / draw;
      admitted_.facts[admissions.facts] = admitted_.names[admissions.names] =
          admitted_.whole[admissions.whole] = {&feature, priority};
      admissions.facts += feature.kept.facts.admits(priority) ? 1U : 0U;
      admissions.names += feature.kept.names.admits(priority) ? 1U : 0U;
      admissions.whole += feature.kept.whole.admits(priority) ? 1U : 0U;
    };
    consider(uniform_, 1);
    consider(elements_, unit.elements);
    consider(bytes_, static_cast<double>(unit.bytes.size()));
    for (Feature* feature : weighted_) consider(*feature, std::exchange(feature->weight, 0));
    weighted_.clear();
    // No query on a condensed level reads the text between records.
    if (unit.kind == UnitKind::text) admissions.facts = admissions.names = 0;
    if (admissions.facts + admissions.names + admissions.whole == 0) return;
    const KeptUnit kept = as_kept(unit);
    for (const Level level : kLevels) {
      if (admissions[level] > 0) keep(level, unit, kept, std::span(admitted_[level]).first(admissions[level]));
    }
  }

  void keep(Level level, const Unit& unit, KeptUnit kept, std::span<const Admission> admissions) {
    std::string_view bytes;
    if (level == Level::whole) {
      bytes = xml_of(unit);
      kept.cost = static_cast<std::uint32_t>(bytes.size());
    } else if (!kept.is_in_context()) {
      const Condenser::Row row = condenser_.condense(level, tokens_of(unit.first, unit.last));
      bytes = row.bytes;
      kept.cost = row.cost;
    }
    records_.add(level, kept, bytes, admissions);
  }

  UnitReader& units_;
  SketchData sketch_;
  DropRule drop_;
  RecordSample records_;
  Feature& uniform_;
  Feature& elements_;
  Feature& bytes_;
  RepeatFinder repeats_;
  Condenser condenser_;
  TimeGapFinder time_gaps_;
  AfterKeyFinder after_keys_;
  DistinctCounter::Shared distinct_;
  ValueCounter values_;
  NodeSampler nodes_;
  std::vector<Feature*> weighted_;  ///< For the unit at hand.
  ByLevel<std::vector<Admission>> admitted_;
};

/// It counts all values, and has no use for any unit.
class SummaryBuilder final : public SketchBuilder {
 public:
  explicit SummaryBuilder(UnitReader& units) : SketchBuilder(units, {.size = 0, .nodes = 0}) {}

  void on_small_records(std::span<const SmallRecord> /*records*/, const Splitter& /*splitter*/) override {}
  void on_unit(const Unit& /*unit*/) override {}

  static Outline finish(Outline&& outline) { return std::move(outline); }
};

}  // namespace

PassOf<SketchData> sketch_pass(const SketchOptions& options) { return xml_pass<SketchBuilder>(options); }

PassOf<Outline> summary_pass() { return xml_pass<SummaryBuilder>(); }

}  // namespace statsreduce
