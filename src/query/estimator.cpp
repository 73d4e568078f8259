#include "query/estimator.hpp"

#include <ranges>

#include "base/fail.hpp"

namespace statsreduce {
namespace {

/// Nothing that could hold a value was dropped.
bool is_complete(const Tally& tally, const Setting& setting) {
  const Leverage::OfMeasure& most = setting.leverage;
  return most.values == 0 && most.positive == 0 && most.negative == 0 && tally.sampled.empty();
}

Value plain(const Interval& interval) { return {interval}; }

/// How many of `count` values must be at or below the quantile. The margin keeps 0.07 × 100 from rounding up to 8.
double rank_of(double fraction, double count) { return std::max(1.0, std::ceil(fraction * count * (1 - 1e-14))); }

/// A sample bounds one side of an extreme; the summary has the other.
Value extreme(bool least, const Tally& tally, const Setting& setting) {
  const bool complete = setting.leverage.values == 0;
  const bool dates = !tally.first_date.empty() || (setting.field != nullptr && setting.field->stats.dates > 0 &&
                                                   setting.field->stats.numbers.count == 0);
  if (dates && tally.range.count == 0) {
    const std::string& seen = least ? tally.first_date : tally.last_date;
    std::string limit = complete ? seen : "";
    if (!complete && setting.field != nullptr && setting.field->stats.numbers.count == 0)
      limit = least ? setting.field->stats.first_date : setting.field->stats.last_date;
    Value value;
    value.dates = {seen, least ? limit : seen, least ? seen : limit};
    return value;
  }
  if (tally.range.count == 0) return complete ? Value{} : plain(interval_within(NAN, {}, setting.values));
  const double seen = least ? tally.range.low : tally.range.high;
  if (complete) return plain(Interval::exactly(seen));
  return plain(interval_within(seen, least ? Range{-HUGE_VAL, seen} : Range{seen, HUGE_VAL}, setting.values));
}

Interval distinct(const Tally& tally, const Setting& setting) {
  const auto seen = static_cast<double>(tally.distinct.size());
  if (setting.leverage.values == 0) return Interval::exactly(seen);
  double most = setting.count.high;
  if (setting.field != nullptr && !setting.field->stats.values.many)
    most = std::min(most, static_cast<double>(setting.field->stats.values.counts.size()));
  return interval_within(seen, {seen, most}, {});
}

}  // namespace

Total Estimator::total_of(const Tally& tally, const Leverage::OfMeasure& leverage) {
  Total total{tally.sum.value(), {.largest = leverage.positive}, {.largest = leverage.negative}};
  for (const Tally::Sampled& unit : tally.sampled) total.add(unit.sum * unit.weight);
  return total;
}

Value Estimator::estimate(const Measure& measure, Tally& tally, const Setting& setting) const {
  const Aggregate& aggregate = measure.aggregate;
  const bool mixed = tally.dates > 0 && tally.range.count > 0;  // among numbers, a date is text like any other
  if (mixed && !rule_.skip_non_numeric) refuse_non_numeric(tally.first_date, aggregate.measure);
  if (const std::optional<Value> known = is_complete(tally, setting) ? std::nullopt : from_summary(measure, setting))
    return *known;
  Value value;
  switch (aggregate.kind) {
    case Aggregate::count: {
      const Interval counted = sum(tally, setting);
      return plain(counted.estimate ? counted : Interval::exactly(0));
    }
    case Aggregate::sum: value = plain(sum(tally, setting)); break;
    case Aggregate::avg: value = plain(average(tally, setting)); break;
    case Aggregate::min:
    case Aggregate::max: value = extreme(aggregate.kind == Aggregate::min, tally, setting); break;
    case Aggregate::median:
    case Aggregate::quantile: value = plain(quantile(aggregate.fraction, tally, setting)); break;
    case Aggregate::distinct: value = plain(distinct(tally, setting)); break;
  }
  value.missing = tally.missing + (mixed ? tally.dates : 0);
  return value;
}

Interval Estimator::sum(const Tally& tally, const Setting& setting) const {
  if (is_complete(tally, setting) && tally.range.count == 0) return {};
  const Total total = total_of(tally, setting.leverage);
  // What was seen is there for certain; what was not is at most the other values, at their extremes.
  double seen_sum = total.certain;
  double seen_count = tally.count;
  for (const Tally::Sampled& unit : tally.sampled) seen_sum += unit.sum, seen_count += unit.count;
  const Range unseen{std::max(0.0, setting.count.low - seen_count),
                     setting.continued ? setting.count.high : std::max(0.0, setting.count.high - seen_count)};
  const Range& each = setting.values;
  const Range known{seen_sum + times(each.low, each.low < 0 ? unseen.high : unseen.low),
                    seen_sum + times(each.high, each.high > 0 ? unseen.high : unseen.low)};
  return interval_within(total.estimate(), intervals_.bounds(total), known);
}

Interval Estimator::average(const Tally& tally, const Setting& setting) const {
  double count = tally.count;
  for (const Tally::Sampled& unit : tally.sampled) count += unit.count * unit.weight;
  const Leverage::OfMeasure& most = setting.leverage;
  if (count == 0) return is_complete(tally, setting) ? Interval{} : interval_within(NAN, {}, setting.values);
  const double mean = total_of(tally, {}).estimate() / count;
  if (is_complete(tally, setting)) return Interval::exactly(mean);
  const auto excess = [&](double r) {  // Σ(y − r)
    Total total{tally.sum.value() - r * tally.count, {}, {}};
    total.positive.largest = most.positive + times(std::max(-r, 0.0), most.values);
    total.negative.largest = most.negative + times(std::max(r, 0.0), most.values);
    if (!setting.continued) {
      total.positive.largest =
          std::min(total.positive.largest, times(std::max(setting.values.high - r, 0.0), most.values));
      total.negative.largest =
          std::min(total.negative.largest, times(std::max(r - setting.values.low, 0.0), most.values));
    }
    for (const Tally::Sampled& unit : tally.sampled) total.add((unit.sum - r * unit.count) * unit.weight);
    return total;
  };
  return interval_within(mean, intervals_.ratio_bounds(mean, setting.values, excess), setting.values);
}

/// The least value with at least that fraction of all values at or below it.
Interval Estimator::quantile(double fraction, Tally& tally, const Setting& setting) const {
  std::vector<double>& certain = tally.values;
  if (tally.range.count == 0)
    return is_complete(tally, setting) ? Interval{} : interval_within(NAN, {}, setting.values);
  if (is_complete(tally, setting)) {
    const auto nth =
        certain.begin() + static_cast<std::ptrdiff_t>(rank_of(fraction, static_cast<double>(certain.size()))) - 1;
    std::ranges::nth_element(certain, nth);
    return Interval::exactly(*nth);
  }
  std::ranges::sort(certain);
  std::vector<double> candidates = certain;
  for (const auto& [value, unit] : tally.sampled_values) candidates.push_back(value);
  std::ranges::sort(candidates);
  std::vector<double> at_or_below(tally.sampled.size());
  const auto excess = [&](double t) {  // Σ(q − 1[y ≤ t]), which falls as t grows
    std::ranges::fill(at_or_below, 0);
    for (const auto& [value, unit] : tally.sampled_values) at_or_below[unit] += value <= t ? 1 : 0;
    Total total{fraction * tally.count - static_cast<double>(std::ranges::upper_bound(certain, t) - certain.begin()),
                {.largest = times(fraction, setting.leverage.values)},
                {.largest = times(1 - fraction, setting.leverage.values)}};
    for (std::size_t i = 0; i < at_or_below.size(); ++i)
      total.add((fraction * tally.sampled[i].count - at_or_below[i]) * tally.sampled[i].weight);
    return total;
  };
  const auto first_where = [&](const auto& holds, double otherwise) {
    const auto found = std::ranges::partition_point(candidates, [&](double t) { return !holds(excess(t)); });
    return found == candidates.end() ? otherwise : *found;
  };
  const auto may_be_reached = [&](const Total& total) { return intervals_.bounds(total).low <= 0; };
  const double estimate = first_where([](const Total& total) { return total.estimate() <= 0; }, candidates.back());
  const double low = may_be_reached(excess(-HUGE_VAL)) ? -HUGE_VAL : first_where(may_be_reached, estimate);
  const double high = first_where([&](const Total& total) { return intervals_.bounds(total).high < 0; }, HUGE_VAL);
  return interval_within(estimate, {low, high}, setting.values);
}

std::optional<Value> Estimator::from_summary(const Measure& measure, const Setting& setting) const {
  if (setting.field == nullptr || !setting.field->exact) return std::nullopt;
  const auto& [stats, nodes, exact] = *setting.field;
  const Aggregate::Kind kind = measure.aggregate.kind;
  const bool of_totals = measure.nodes_in_parts() != &measure.expression;
  Tally tally;
  tally.range = stats.numbers;
  if (rule_.decimal_comma) tally.range.merge(stats.comma_numbers);
  auto present = static_cast<double>(tally.range.count);
  if (measure.expression.operation == Operation::count) {
    tally.sum.add(nodes);
  } else if (kind == Aggregate::min || kind == Aggregate::max) {
    if (stats.dates > 0) tally.add_date(stats.first_date), tally.add_date(stats.last_date);
    if (present == 0) present = static_cast<double>(stats.dates);
  } else if (stats.values.many) {
    return std::nullopt;
  }
  std::map<double, double> counts;
  for (const auto& [text, count] : stats.values.counts) {
    const Reading reading = read_value(text);
    if (reading.kind != ValueKind::number && (reading.kind != ValueKind::comma_number || !rule_.decimal_comma))
      continue;
    counts[reading.number] += static_cast<double>(count);
    tally.sum.add(reading.number * static_cast<double>(count));
  }
  Value value;
  if (kind == Aggregate::distinct) {
    present = static_cast<double>(stats.count());
    value = plain(Interval::exactly(static_cast<double>(stats.values.counts.size())));
  } else if (kind == Aggregate::min || kind == Aggregate::max) {
    value = extreme(kind == Aggregate::min, tally, {});
  } else if (const double count = of_totals ? setting.count.high : present; count == 0) {
    value = {};
  } else if (kind == Aggregate::sum || kind == Aggregate::avg) {
    value = plain(Interval::exactly(tally.sum.value() / (kind == Aggregate::avg ? count : 1)));
  } else {
    double left = rank_of(measure.aggregate.fraction, count);
    value = plain(Interval::exactly(
        std::ranges::find_if(counts, [&](const auto& entry) { return (left -= entry.second) <= 0; })->first));
  }
  value.missing = of_totals ? 0 : nodes - present;
  return value;
}

Interval Estimator::share(const Tally& group, const Leverage::OfMeasure& leverage, const Tally& all,
                          const Total& whole) const {
  const Total own = total_of(group, leverage);
  Total::Side rest = whole.positive;
  rest.sum = std::max(0.0, rest.sum - own.positive.sum);
  for (const Tally::Sampled& unit : group.sampled) {
    const double in_all = all.sampled[unit.in_totals].sum * unit.weight;
    rest.squares -= in_all * in_all - std::pow(in_all - unit.sum * unit.weight, 2);
  }
  if (rest.squares < 1e-12 * whole.positive.squares) rest.sum = rest.squares = 0;
  const double estimate = own.estimate() / whole.estimate();
  if (whole.positive.largest == 0) return Interval::exactly(estimate);
  // Σy(1[in the group] − r). A unit on both sides counts as two, which only widens the bounds.
  const auto excess = [&](double r) {
    return Total{own.certain - r * whole.certain, own.positive.scaled(1 - r), rest.scaled(r)};
  };
  return interval_within(estimate, intervals_.ratio_bounds(estimate, {0, 1}, excess), {0, 1});
}

}  // namespace statsreduce
