#include "sketch/builder.hpp"

#include "sketch/value_loops.hpp"

namespace statsreduce {
namespace {

/// Rates are sums of floats, and must never come out too low.
constexpr double kRoundingMargin = 0.99;

bool starts_node(const Op& op) { return op.kind == Op::open || op.kind == Op::attribute; }

void update_rate(Step& step) {
  double rate = 0;
  for (const Op& op : step.ops) rate += starts_node(op) ? op.path->feature->rate() : 0;
  step.rate = static_cast<float>(std::min(rate, 1.0));
}

}  // namespace

SketchBuilder::SketchBuilder(const SiteReading& reading)
    : Outliner(reading),
      features_(sketch_.records.features()),
      uniform_(features_.uniform()),
      elements_(features_.elements()),
      counters_(features_),
      nodes_(sketch_.nodes, scanner_) {}

void SketchBuilder::walk(Tokenizer& tokenizer) { walk_and_count(tokenizer, counters_); }

void SketchBuilder::prepare(Step& step) {
  for (const Op& op : step.ops) {
    if (!starts_node(op) || op.path->feature != nullptr) continue;
    op.path->feature = &features_.path(op.path->hash);
    counters_.count_path();
  }
  step.counter = step.field != nullptr ? &counters_.of(*step.field) : nullptr;
  update_rate(step);
}

void SketchBuilder::on_start(std::uint64_t offset) {
  nodes_.start(shard_, offset, splitter_.containers().size(), reading_.may_be_included ? input_ : 0);
}

void SketchBuilder::on_leaf(std::uint64_t input, std::uint64_t offset) {
  Outliner::on_leaf(input, offset);
  nodes_.pass_leaf(input, splitter_.cursor().token, splitter_.containers().back().path->depth + 1);
}

/// A unit is kept if its key is below weight/threshold for some feature. The sum over features, which the scan
/// gathered for free, is a bound on that; only the few units under the bound are weighed exactly.
void SketchBuilder::consume(const Unit& unit) {
  const std::uint64_t bits = unit_bits(reading_.sketch.seed, shard_, unit.offset);
  const double key = to_unit_interval(bits);
  const double low_key = key * kRoundingMargin;
  if (low_key * uniform_.kept.threshold() < 1 || low_key * elements_.kept.threshold() < unit.elements ||
      low_key < unit.rate) {
    if (low_key < unit.rate) weigh_paths(unit);
    offer(unit, key);
  }
  nodes_.offer(unit, bits);
}

void SketchBuilder::weigh_paths(const Unit& unit) {
  const std::span<const Token> tokens =
      scanner_.tape().subspan(unit.first.token, unit.last.token - unit.first.token + 1);
  for (const Token& token : tokens) {
    std::span<const Op> ops = token.step->ops;
    if (&token == &tokens.back()) ops = ops.first(unit.last.op);
    if (&token == &tokens.front()) ops = ops.subspan(unit.first.op);
    double rate = 0;
    for (const Op& op : ops) {
      if (starts_node(op)) add_weight(*op.path->feature, 1, weighted_), rate += op.path->feature->rate();
    }
    if (ops.size() == token.step->ops.size()) {
      token.step->rate = static_cast<float>(std::min(rate, 1.0));
    } else {
      update_rate(*token.step);
    }
  }
  // The first token's value comes before the unit.
  weigh_values(tokens.subspan(1), scanner_.window().data(), counters_, weighted_);
}

void SketchBuilder::offer(const Unit& unit, double key) {
  add_weight(uniform_, 1, weighted_);
  add_weight(elements_, unit.elements, weighted_);
  const auto refusing = std::ranges::partition(
      weighted_, [&](const Feature* feature) { return feature->kept.admits(feature->weight / key); });
  if (refusing.begin() != weighted_.begin()) {
    const KeptUnit kept{shard_,   unit.offset, store_contexts(), 0, static_cast<std::uint16_t>(unit.leading_rank),
                        unit.kind};
    const std::string_view bytes =
        unit.kind == UnitKind::text ? unit.bytes : without_dropped(unit.bytes, *unit.path->parent);
    sketch_.records.add(kept, bytes, key, {weighted_.begin(), refusing.begin()});
  }
  for (Feature* feature : weighted_) feature->weight = 0;
  weighted_.clear();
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
