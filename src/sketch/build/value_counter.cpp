#include "sketch/build/value_counter.hpp"

#include "sketch/build/value_loops.hpp"

namespace statsreduce {
namespace {

bool starts_node(const Op& op) { return op.kind == Op::open || op.kind == Op::attribute; }

void update_rate(Transition& transition) {
  double rate = 0;
  for (const Op& op : transition.ops) rate += starts_node(op) ? feature_of(*op.path)->rate() : 0;
  transition.sum = {transition.sum.elements(), to_rate(rate)};
}

}  // namespace

void ValueCounter::walk(Tokenizer& tokenizer) { walk_and_count(tokenizer, counters_); }

void ValueCounter::prepare(Transition& transition) {
  for (const Op& op : transition.ops) {
    if (!starts_node(op) || feature_of(*op.path) != nullptr) continue;
    feature_of(*op.path) = &features_.path(op.path->hash);
    paths_.push_back(op.path);
    counters_.count_path();
  }
  attached(transition).counter = &counters_.of(transition);
  attached(transition).bucket = attached(transition).counter->bucket;
  update_rate(transition);
  repeats_.prepare(transition);
}

void ValueCounter::flush(const NodeOfPath& node_of) {
  counters_.flush(node_of);
  repeats_.flush(node_of);
  for (Path* path : std::exchange(paths_, {})) feature_of(*path) = nullptr;
  if (features_.has_doubled()) features_.sweep();
}

/// Splits the unit's rate among its paths and its fields' buckets, and weighs only the parts that pass `key` alone.
void ValueCounter::weigh(const Unit& unit, const Scanner& scanner, std::uint64_t key, std::vector<Feature*>& weighted) {
  const std::span<const Token> tokens =
      scanner.tape().subspan(unit.first.token, unit.last.token - unit.first.token + 1);
  std::uint64_t of_paths = tokens[0].transition->sum.score();
  std::array<std::uint64_t, FieldCounters::kBuckets> of_values{};
  std::uint32_t buckets = 0;
  for (std::size_t i = 1; i < tokens.size(); ++i) {  // the first token's value comes before the unit
    const Transition& transition = *tokens[i].transition;
    of_paths += transition.sum.score();
    // A transition's rate only falls, so what is left for the value is never too little.
    of_values[attached(transition).bucket] += (tokens[i].sum - tokens[i - 1].sum - transition.sum).score();
    buckets |= static_cast<std::uint32_t>(of_values[attached(transition).bucket] > key) << attached(transition).bucket;
  }
  if (of_paths > key) weigh_paths(unit, tokens, weighted);
  if (buckets != 0) weigh_values(tokens.subspan(1), buckets, scanner.window().data(), counters_, weighted);
}

void ValueCounter::weigh_paths(const Unit& unit, std::span<const Token> tokens, std::vector<Feature*>& weighted) {
  const bool renew = tokens.size() > 64 || ++units_weighed_ % 4 == 0;  // thresholds rise slowly
  const auto add = [&](Transition& transition, std::span<const Op> ops, double times) {
    for (const Op& op : ops) {
      if (starts_node(op)) add_weight(*feature_of(*op.path), times, weighted);
    }
    if (renew) update_rate(transition);
  };
  const std::span<const Op> last = std::span(tokens.back().transition->ops).first(unit.last.op);
  add(*tokens.back().transition, tokens.size() == 1 ? last.subspan(unit.first.op) : last, 1);
  if (tokens.size() == 1) return;
  add(*tokens[0].transition, std::span(tokens[0].transition->ops).subspan(unit.first.op), 1);
  // A large record takes few transitions many times.
  for (const Token& token : tokens.subspan(1, tokens.size() - 2)) {
    if (attached(*token.transition).taken++ == 0) transitions_taken_.push_back(token.transition);
  }
  for (Transition* transition : transitions_taken_)
    add(*transition, transition->ops, std::exchange(attached(*transition).taken, 0));
  transitions_taken_.clear();
}

}  // namespace statsreduce
