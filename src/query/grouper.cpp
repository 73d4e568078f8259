#include "query/grouper.hpp"

#include <numeric>

#include "base/fail.hpp"

namespace statsreduce {

Grouper::Grouper(const QueryPlan& plan, const Tree& tree)
    : plan_(plan), evaluator_(tree, plan.number_rule()), found_(plan.measures.size()), keys_(plan.dimensions.size()) {
  groups.totals.resize(plan.measures.size());
}

void Grouper::add(const WeighedUnit& unit) {
  if (!groups.error.empty() &&
      std::tie(groups.error_place.first, groups.error_place.second) <= std::tie(unit.shard->name, unit.offset))
    return;
  ++unit_number_;
  try {
    const auto bases = evaluator_.nodes(plan_.base, {}, &unit.owned);
    for (std::size_t i = 0; i < bases.size(); ++i) add_base(bases[i], unit);
  } catch (const Error& error) {
    groups.error = fmt::format("{} (met in {}, from byte {})", error.what(), printable(unit.shard->name), unit.offset);
    groups.fault = static_cast<std::uint8_t>(error.fault());
    groups.error_place = {unit.shard->name, unit.offset};
  }
}

void Grouper::add_base(NodeId base, const WeighedUnit& unit) {
  evaluator_.forget_texts();
  bool contributes = unit.owned.has(base);
  if (!contributes && unit.alone) return;
  for (std::size_t i = 0; i < found_.size(); ++i) contributes |= measure(plan_.measures[i], base, unit, found_[i]);
  if (!contributes) return;
  for (const SharedPrefix& shared : plan_.shared_prefixes) {
    if (evaluator_.nodes(shared.prefix, {base}).size() > 1) throw Error(Fault::usage, shared.problem);
  }
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    std::vector<std::string_view>& values = keys_[i];
    values.clear();
    const auto texts = evaluator_.texts(plan_.dimensions[i], {base});
    for (std::size_t j = 0; j < texts.size(); ++j) {
      if (!trim(texts[j]).empty()) values.push_back(trim(texts[j]));
    }
    if (values.size() > 1) {
      std::ranges::sort(values);
      values.erase(std::unique(values.begin(), values.end()), values.end());
    }
    if (values.empty()) values.emplace_back();
  }
  key_.clear();
  add_to_groups(0, 1 / unit.probability);
}

/// Returns whether the unit has anything for this measure below the base node.
bool Grouper::measure(const Measure& measure, NodeId base, const WeighedUnit& unit, Found& found) {
  found.numbers.clear();
  found.texts.clear();
  found.missing = 0;
  found.continues = false;
  const Expression& expression = measure.expression;
  const bool own = unit.owned.has(base);
  const Expression* parts = unit.alone ? nullptr : measure.nodes_in_parts();
  if (parts == nullptr) {
    if (!own) return false;
    if (expression.type == Type::numbers && measure.aggregate.kind != Aggregate::distinct) {
      const auto numbers = evaluator_.numbers(expression, {base});
      for (std::size_t i = 0; i < numbers.size(); ++i)
        std::isnan(numbers[i]) ? void(++found.missing) : found.numbers.push_back(numbers[i]);
    } else if (expression.type == Type::truth && measure.aggregate.kind != Aggregate::distinct) {
      found.numbers.push_back(evaluator_.truth(expression, {base}) ? 1 : 0);
    } else {
      const auto texts = evaluator_.texts(expression, {base});
      for (std::size_t i = 0; i < texts.size(); ++i) take_value(measure, trim(texts[i]), found);
    }
    return true;
  }
  const auto nodes = evaluator_.nodes(*parts, {base}, &unit.owned);
  double count = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!unit.owned.has(nodes[i])) continue;
    ++count;
    if (expression.operation != Operation::count) take_value(measure, evaluator_.value_of(nodes[i]), found);
  }
  if (parts != &expression) {
    found.numbers.assign(1, expression.operation == Operation::count
                                ? count
                                : std::accumulate(found.numbers.begin(), found.numbers.end(), 0.0));
    found.missing = 0;
    found.continues = !own;
  }
  return count > 0;
}

void Grouper::take_value(const Measure& measure, std::string_view text, Found& found) {
  const Aggregate::Kind kind = measure.aggregate.kind;
  if (kind == Aggregate::distinct) return text.empty() ? void(++found.missing) : found.texts.push_back(text);
  if ((kind == Aggregate::min || kind == Aggregate::max) && read_value(text).kind == ValueKind::date)
    return found.texts.push_back(text);
  const double number = evaluator_.to_number(text, measure.expression);
  std::isnan(number) ? void(++found.missing) : found.numbers.push_back(number);
}

/// The base node counts once in each combination of its dimensions' values.
void Grouper::add_to_groups(std::size_t dimension, double weight) {
  if (dimension < keys_.size()) {
    const std::size_t length = key_.size();
    for (const std::string_view value : keys_[dimension]) {
      key_.append(value).push_back('\0');
      add_to_groups(dimension + 1, weight);
      key_.resize(length);
    }
    return;
  }
  Group& group = groups.by_key[key_];
  group.tallies.resize(found_.size());
  if (std::exchange(group.last_unit, unit_number_) != unit_number_) ++group.support;
  for (std::size_t i = 0; i < found_.size(); ++i) {
    const Measure& measure = plan_.measures[i];
    tally(measure, found_[i], weight, group.tallies[i]);
    if (measure.aggregate.kind > Aggregate::sum) continue;
    tally(measure, found_[i], weight, groups.totals[i]);
    if (weight != 1 && !found_[i].numbers.empty())
      group.tallies[i].sampled.back().in_totals = groups.totals[i].sampled.size() - 1;
  }
}

void Grouper::tally(const Measure& measure, const Found& found, double weight, Tally& tally) const {
  const Aggregate::Kind kind = measure.aggregate.kind;
  const bool ranks = kind == Aggregate::median || kind == Aggregate::quantile;
  tally.missing += found.missing * weight;
  for (const double number : found.numbers) {
    tally.range.add(number);
    if (weight == 1) {
      tally.sum.add(number);
      tally.count += found.continues ? 0 : 1;
      if (ranks) tally.values.push_back(number);
    } else {
      Tally::Sampled& unit = tally.of_unit(unit_number_, weight);
      unit.sum += number;
      unit.count += found.continues ? 0 : 1;
      if (ranks) tally.sampled_values.emplace_back(number, tally.sampled.size() - 1);
    }
  }
  for (const std::string_view text : found.texts) {
    if (kind != Aggregate::distinct) {
      tally.add_date(text);
      tally.dates += weight;
    } else if (!tally.distinct.contains(text)) {
      tally.distinct.emplace(text);
    }
  }
}

}  // namespace statsreduce
