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
  followers_.repeats.prepare(transition);
  followers_.condenser.prepare(transition);
  followers_.after_keys.prepare(transition);
}

void ValueCounter::flush(const NodeOfPath& node_of) {
  counters_.flush(node_of);
  followers_.repeats.flush(node_of);
  followers_.condenser.forget();
  for (Path* path : std::exchange(paths_, {})) {
    feature_of(*path) = nullptr;
    const std::uint64_t most = std::exchange(attached(*path).most_in_record, 0);
    if (most > 0) node_of(*path).most_in_record = std::max(node_of(*path).most_in_record, most);
  }
  if (features_.has_doubled()) features_.sweep();
}

/// Splits the unit's rate among its paths and its fields' buckets, and weighs only the parts that pass `key` alone.
void ValueCounter::weigh(const Unit& unit, const Scanner& scanner, std::uint64_t key, std::vector<Feature*>& weighted) {
  const RecordTokens own(scanner.tape(), scanner.window().data(), unit.first, unit.last);
  const std::span<const Token> tokens = own.tokens;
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
  if (of_paths > key) weigh_paths(own, weighted);
  if (buckets != 0) weigh_values(tokens.subspan(1), buckets, scanner.window().data(), counters_, weighted);
}

template <class Visit>
void ValueCounter::for_each_transition(const RecordTokens& unit, const Visit& visit) {
  const std::span<const Token> tokens = unit.tokens;
  visit(*tokens.back().transition, unit.ops_of(tokens.back()), 1U);
  if (tokens.size() == 1) return;
  visit(*tokens.front().transition, unit.ops_of(tokens.front()), 1U);
  // A large record takes few transitions many times.
  for (const Token& token : tokens.subspan(1, tokens.size() - 2)) {
    if (attached(*token.transition).taken++ == 0) transitions_taken_.push_back(token.transition);
  }
  for (Transition* transition : transitions_taken_)
    visit(*transition, transition->ops, std::exchange(attached(*transition).taken, 0));
  transitions_taken_.clear();
}

void ValueCounter::weigh_paths(const RecordTokens& unit, std::vector<Feature*>& weighted) {
  const bool renew = unit.tokens.size() > 64 || ++units_weighed_ % 4 == 0;  // thresholds rise slowly
  for_each_transition(unit, [&](Transition& transition, std::span<const Op> ops, std::uint32_t times) {
    for (const Op& op : ops) {
      if (starts_node(op)) add_weight(*feature_of(*op.path), times, weighted);
    }
    if (renew) update_rate(transition);
  });
}

void ValueCounter::count_paths(const RecordTokens& record) {
  for_each_transition(record, [&](Transition& /*transition*/, std::span<const Op> ops, std::uint32_t times) {
    for (const Op& op : ops) {
      if (op.kind != Op::open) continue;
      OnPath& path = attached(*op.path);
      if (path.in_record == 0) paths_counted_.push_back(&path);
      path.in_record += times;
    }
  });
  for (OnPath* path : paths_counted_)
    path->most_in_record = std::max(path->most_in_record, std::exchange(path->in_record, 0));
  paths_counted_.clear();
}

}  // namespace statsreduce
