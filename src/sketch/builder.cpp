#include "sketch/builder.hpp"

#include "sketch/value_loops.hpp"

namespace statsreduce {
namespace {

/// The key that random bits give, rounded down to compare with rates.
constexpr std::uint64_t as_rate(std::uint64_t bits) { return bits / (UINT64_MAX / kCertain + 1); }

bool starts_node(const Op& op) { return op.kind == Op::open || op.kind == Op::attribute; }

void update_rate(Step& step) {
  double rate = 0;
  for (const Op& op : step.ops) rate += starts_node(op) ? op.path->feature->rate() : 0;
  step.sum = {step.sum.elements(), to_rate(rate)};
}

}  // namespace

SketchBuilder::SketchBuilder(const SiteReading& reading)
    : Outliner(reading),
      features_(sketch_.records.features()),
      uniform_(features_.uniform()),
      elements_(features_.elements()),
      counters_(features_, drop_),
      nodes_(sketch_.nodes, scanner_, drop_) {}

void SketchBuilder::walk(Tokenizer& tokenizer) { walk_and_count(tokenizer, counters_); }

void SketchBuilder::prepare(Step& step) {
  for (const Op& op : step.ops) {
    if (!starts_node(op) || op.path->feature != nullptr) continue;
    op.path->feature = &features_.path(op.path->hash);
    counters_.count_path();
  }
  step.counter = &counters_.of(step);
  step.lane = step.counter->lane;
  update_rate(step);
}

void SketchBuilder::on_start(std::uint64_t offset) {
  std::vector<NodeSampler::OpenContainer> containers;
  for (const Container& container : splitter_.containers())
    containers.push_back({container.path, unit_bits(reading_.sketch.seed, shard_, container.offset)});
  nodes_.start(shard_, offset, containers, reading_.may_be_included ? input_ : 0);
}

void SketchBuilder::on_leaf(std::uint64_t input, std::uint64_t offset) {
  Outliner::on_leaf(input, offset);
  nodes_.pass_leaf(input, splitter_.cursor().token, *splitter_.containers().back().path);
}

/// A unit is kept if its key is below weight/threshold for some feature. The sum over features, which the scan
/// gathered for free, is a bound on that; only the few units under the bound are looked at again.
void SketchBuilder::consume_rows(std::span<const TapeRow> rows) {
  const std::uint64_t seed = reading_.sketch.seed;
  const std::uint64_t shard = shard_;
  const std::uint64_t window = scanner_.window_offset();
  const std::uint64_t uniform = to_rate(uniform_.rate());
  const std::uint64_t per_element = to_rate(elements_.rate());
  const std::uint64_t per_node = to_rate(nodes_.rate());
  for (const TapeRow& row : rows) {
    const std::uint64_t bits = unit_bits(seed, shard, window + row.begin);
    if (as_rate(bits) < std::max({uniform, row.elements * per_element, row.rate}) ||
        as_rate(NodeSampler::first_draw(bits)) < row.elements * per_node) [[unlikely]]
      consume(splitter_.unit_of(row));
  }
}

void SketchBuilder::consume(const Unit& unit) {
  const std::uint64_t bits = unit_bits(reading_.sketch.seed, shard_, unit.offset);
  if (as_rate(bits) < unit.rate) weigh(unit, as_rate(bits));
  offer(unit, to_unit_interval(bits));
  nodes_.offer(unit, bits);
}

/// Splits the unit's rate among its paths and its fields' lanes, and weighs only the parts that pass `key` alone.
void SketchBuilder::weigh(const Unit& unit, std::uint64_t key) {
  const std::span<const Token> tokens =
      scanner_.tape().subspan(unit.first.token, unit.last.token - unit.first.token + 1);
  std::uint64_t of_paths = tokens[0].step->sum.rate();
  std::array<std::uint64_t, FieldCounters::kLanes> of_values{};
  std::uint32_t lanes = 0;
  for (std::size_t i = 1; i < tokens.size(); ++i) {  // the first token's value comes before the unit
    const Step& step = *tokens[i].step;
    of_paths += step.sum.rate();
    // A step's rate only falls, so what is left for the value is never too little.
    of_values[step.lane] += (tokens[i].sum - tokens[i - 1].sum - step.sum).rate();
    lanes |= static_cast<std::uint32_t>(of_values[step.lane] > key) << step.lane;
  }
  if (of_paths > key) weigh_paths(unit, tokens);
  if (lanes != 0) weigh_values(tokens.subspan(1), lanes, scanner_.window().data(), counters_, weighted_);
}

void SketchBuilder::weigh_paths(const Unit& unit, std::span<const Token> tokens) {
  const bool renew = tokens.size() > 64 || ++paths_weighed_ % 4 == 0;  // thresholds rise slowly
  const auto add = [&](Step& step, std::span<const Op> ops, double times) {
    for (const Op& op : ops) {
      if (starts_node(op)) add_weight(*op.path->feature, times, weighted_);
    }
    if (renew) update_rate(step);
  };
  const std::span<const Op> last = std::span(tokens.back().step->ops).first(unit.last.op);
  add(*tokens.back().step, tokens.size() == 1 ? last.subspan(unit.first.op) : last, 1);
  if (tokens.size() == 1) return;
  add(*tokens[0].step, std::span(tokens[0].step->ops).subspan(unit.first.op), 1);
  // A large record takes few steps many times.
  for (const Token& token : tokens.subspan(1, tokens.size() - 2)) {
    if (token.step->taken++ == 0) steps_taken_.push_back(token.step);
  }
  for (Step* step : steps_taken_) add(*step, step->ops, std::exchange(step->taken, 0));
  steps_taken_.clear();
}

void SketchBuilder::offer(const Unit& unit, double key) {
  if (admitted_.size() < weighted_.size() + 2) admitted_.resize(weighted_.size() + 2);
  std::size_t count = 0;
  const auto consider = [&](Feature& feature, double weight) {
    admitted_[count] = {&feature, weight / key};
    count += feature.kept.admits(weight / key) ? 1U : 0U;
  };
  consider(uniform_, 1);
  consider(elements_, unit.elements);
  for (Feature* feature : weighted_) consider(*feature, std::exchange(feature->weight, 0));
  weighted_.clear();
  if (count == 0) return;
  const KeptUnit kept{shard_,   unit.offset, store_contexts(), 0, static_cast<std::uint16_t>(unit.leading_rank),
                      unit.kind};
  const Path& parent = unit.kind == UnitKind::text ? *unit.path : *unit.path->parent;
  sketch_.records.add(kept, without_dropped(unit.bytes, parent), std::span(admitted_).first(count));
}

void SketchBuilder::on_batch(std::uint64_t bytes) {
  nodes_.catch_up();
  features_.add_input(bytes);
  sketch_.records.tidy();
}

void SketchBuilder::on_flush(const std::function<PathNode&(Path&)>& node_of) {
  counters_.flush(node_of);
  automaton_.for_each_step([](Step& step) {
    for (const Op& op : step.ops) op.path->feature = nullptr;
  });
  if (features_.has_doubled()) features_.sweep();
}

}  // namespace statsreduce
