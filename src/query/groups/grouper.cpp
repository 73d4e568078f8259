#include "query/groups/grouper.hpp"

#include "base/fail.hpp"

namespace statsreduce {

Grouper::Grouper(const QueryPlan& plan, const Tree& tree)
    : plan_(plan), evaluator_(tree, plan.number_rule()), found_(plan.measures.size()), keys_(plan.dimensions.size()) {
  groups.totals.resize(plan.measures.size());
  groups.conversions.resize(plan.logs());
}

void Grouper::add(const EvaluatedUnit& unit) {
  if (!groups.error.empty() &&
      std::tie(groups.error_place.first, groups.error_place.second) <= std::tie(unit.shard->name, unit.offset))
    return;
  ++unit_number_;
  evaluator_.converter.weight = 1 / unit.probability;
  evaluator_.converter.log = groups.conversions.data();
  try {
    const auto bases = evaluator_.nodes(plan_.base, {}, &unit.own);
    for (std::size_t i = 0; i < bases.size(); ++i) add_base(bases[i], unit);
  } catch (const Error& error) {
    groups.error = fmt::format("{} (met in {}, from byte {})", error.what(), printable(unit.shard->name), unit.offset);
    groups.fault = static_cast<std::uint8_t>(error.fault());
    groups.error_place = {unit.shard->name, unit.offset};
  }
}

void Grouper::add_base(NodeId base, const EvaluatedUnit& unit) {
  evaluator_.forget_texts();
  bool contributes = unit.own.has(base);
  if (!contributes && unit.alone) return;
  for (std::size_t i = 0; i < found_.size(); ++i) {
    evaluator_.converter.log = &groups.conversions[plan_.log_of_measure(i)];
    contributes |= measure(plan_.measures[i], base, unit, found_[i]);
  }
  if (!contributes) return;
  check_common_steps(base);
  read_keys(base, unit.own.has(base));
  const double weight = 1 / unit.probability;
  for (std::size_t i = 0; i < found_.size(); ++i) {
    const Measure& measure = plan_.measures[i];
    if (measure.is_total() && !keys_.empty()) tally(measure, found_[i], weight, groups.totals[i]);
  }
  key_.clear();
  add_to_groups(0, weight);
}

void Grouper::check_common_steps(NodeId base) {
  evaluator_.converter.log = nullptr;
  for (const CommonSteps& common : plan_.common_steps) {
    const auto reached = evaluator_.nodes(common.steps, {base});
    std::size_t by_both = reached.size();
    if (by_both > 1 && common.other_steps) {
      const auto others = evaluator_.nodes(*common.other_steps, {base});
      by_both = 0;
      for (std::size_t i = 0, j = 0; i < reached.size(); ++i) {  // both are in document order
        while (j < others.size() && others[j] < reached[i]) ++j;
        if (j < others.size() && others[j] == reached[i]) ++by_both;
      }
    }
    if (by_both > 1) throw Error(Fault::usage, common.problem);
  }
}

void Grouper::read_keys(NodeId base, bool own) {
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    evaluator_.converter.log = own ? &groups.conversions[QueryPlan::log_of_dimension(i)] : nullptr;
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
    groups.overlap |= values.size() > 1;
  }
}

/// Returns whether the unit has anything for this measure below the base node.
bool Grouper::measure(const Measure& measure, NodeId base, const EvaluatedUnit& unit, Found& found) {
  found.numbers.clear();
  found.total.reset();
  found.texts.clear();
  found.missing = 0;
  found.continues = false;
  const Expression& expression = measure.expression;
  const bool own = unit.own.has(base);
  const Expression* parts = unit.alone ? nullptr : measure.nodes_in_parts();
  if (parts == nullptr) {
    if (!own) return false;
    if (expression.type == Type::numbers && measure.aggregate.kind != Aggregate::distinct) {
      const auto numbers = evaluator_.numbers(expression, {base});
      for (std::size_t i = 0; i < numbers.size(); ++i) {
        if (numbers[i].is_missing()) {
          ++found.missing;
        } else {
          found.numbers.push_back(numbers[i]);
        }
      }
    } else if (expression.type == Type::truth && measure.aggregate.kind != Aggregate::distinct) {
      found.numbers.emplace_back(evaluator_.truth(expression, {base}) ? 1 : 0);
    } else {
      const auto texts = evaluator_.texts(expression, {base}, measure.wanted());
      for (std::size_t i = 0; i < texts.size(); ++i) take_value(measure, trim(texts[i]), expression.source, found);
    }
    return true;
  }
  const auto nodes = evaluator_.nodes(*parts, {base}, &unit.own);
  double count = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!unit.own.has(nodes[i])) continue;
    ++count;
    if (expression.operation != Operation::count)
      take_value(measure, evaluator_.value_of(nodes[i]), parts->source, found);
  }
  if (measure.is_total_of_parts()) {
    if (expression.operation == Operation::sum) {
      ExactSum& total = found.total.emplace();
      for (const Number term : found.numbers) total.add(term);
    }
    found.numbers.assign(1, found.total ? found.total->value() : count);
    found.missing = 0;
    found.continues = !own;
  }
  return count > 0;
}

void Grouper::take_value(const Measure& measure, std::string_view text, std::string_view where, Found& found) {
  if (text.empty()) {
    ++found.missing;
  } else if (measure.aggregate.kind == Aggregate::distinct) {
    found.texts.push_back(text);
  } else if (measure.is_extreme() && sorts_as_date(text)) {
    evaluator_.converter.accept("", where);
    found.texts.push_back(text);
  } else if (const Number number = evaluator_.converter.number(text, where); number.is_missing()) {
    ++found.missing;
  } else {
    found.numbers.push_back(number);
  }
}

/// The base node counts once in each combination of its dimensions' values.
void Grouper::add_to_groups(std::size_t dimension, double weight) {
  if (dimension < keys_.size()) {
    const std::size_t length = key_.size();
    for (const std::string_view value : keys_[dimension]) {
      key_.append(value).push_back(kKeyEnd);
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
    if (measure.is_total() && !keys_.empty() && weight != 1 && !found_[i].numbers.empty())
      group.tallies[i].sampled.back().in_totals = groups.totals[i].sampled.size() - 1;
  }
}

void Grouper::tally(const Measure& measure, const Found& found, double weight, Tally& tally) const {
  const bool ranks = measure.is_quantile();
  tally.missing += found.missing * weight;
  for (const Number number : found.numbers) {
    tally.range.add(number);
    if (weight == 1) {
      if (found.total) {
        tally.sum.merge(*found.total);
      } else {
        tally.sum.add(number);
      }
      tally.count += found.continues ? 0 : 1;
      if (ranks) tally.values.push_back(number);
    } else {
      Tally::Sampled& unit = tally.of_unit(unit_number_, weight);
      unit.sum += number.real();
      unit.count += found.continues ? 0 : 1;
      if (ranks) tally.sampled_values.emplace_back(number.real(), tally.sampled.size() - 1);
    }
  }
  for (const std::string_view text : found.texts) {
    if (measure.is_extreme()) {
      tally.times.add(text);
      tally.dates += weight;
    } else if (!tally.distinct.contains(text)) {
      tally.distinct.emplace(text);
    }
  }
}

}  // namespace statsreduce
