#include "query/estimate/estimator.hpp"

#include <numbers>
#include <ranges>

#include "base/spread.hpp"
#include "query/estimate/summary_values.hpp"
#include "statistics/cells.hpp"

namespace statsreduce {
namespace {

/// Nothing that could hold a value was discarded.
bool is_complete(const Tally& tally, const Knowledge& knowledge) {
  const UnsampledWeight::OfMeasure& most = knowledge.unsampled;
  return most.values == 0 && most.positive == 0 && most.negative == 0 && tally.sampled.empty();
}

/// Whether the summary leaves only one number. It may have rounded a wide integer.
bool is_one_number(Range known) { return known.is_point() && std::abs(known.low) < kWideIntegers; }

/// For a group in which no value was seen.
Value without_values(const Tally& tally, const Knowledge& knowledge) {
  if (is_complete(tally, knowledge) || knowledge.count.high == 0) return exactly_nothing();
  return {interval_within(NAN, {}, knowledge.values)};
}

/// A sample bounds one side of an extreme; the summary has the other.
Value extreme_date(bool least, TimeRange seen, const Knowledge& knowledge) {
  const auto end_of = [&](const TimeRange& range) { return least ? range.first() : range.last(); };
  if (knowledge.unsampled.values == 0) return seen.is_empty() ? exactly_nothing() : exact_date(end_of(seen));
  std::string limit;
  if (const auto known = knowledge.field != nullptr ? known_times(knowledge.field->stats) : std::nullopt) {
    limit = end_of(known->range);
    if (known->attained && limit == end_of(seen)) return exact_date(limit);
    if (knowledge.field->exact) seen.merge(knowledge.field->stats.times);
  }
  Value value;
  value.dates = {end_of(seen), least ? limit : end_of(seen), least ? end_of(seen) : limit};
  return value;
}

Value extreme(bool least, const Tally& tally, const Knowledge& knowledge) {
  if (tally.range.count == 0) {
    const FieldStats* field = knowledge.field != nullptr ? &knowledge.field->stats : nullptr;
    const bool only_dates = field != nullptr && field->numbers.count == 0 && known_times(*field);
    return !tally.times.is_empty() || only_dates ? extreme_date(least, tally.times, knowledge)
                                                 : without_values(tally, knowledge);
  }
  const Number seen = least ? tally.range.low : tally.range.high;
  const Range possible = least ? Range{knowledge.values.low, seen.real()} : Range{seen.real(), knowledge.values.high};
  if (knowledge.unsampled.values == 0 || is_one_number(possible)) return exact_value(seen);
  return {interval_within(seen.real(), possible, {})};
}

/// A sample of records says next to nothing of the values that it lacks, so without the field's own sample of distinct
/// values there are only bounds.
Value distinct(const Tally& tally, const Knowledge& knowledge) {
  const auto seen = tally.distinct;
  const SummaryBounds::Field* const field = knowledge.field;
  double most = knowledge.count.high;
  if (field != nullptr && !field->stats.values.many)
    most = std::min(most, static_cast<double>(field->stats.values.counts.size()));
  const std::optional<Interval> of_field = field != nullptr ? field->distinct : std::nullopt;
  if (of_field && of_field->exact) most = std::min(most, of_field->high.value_or(most));
  if (knowledge.unsampled.values == 0 || seen >= most) return exact_value(seen);
  if (!of_field) return {interval_within(NAN, {seen, most}, {})};
  const Range bounds{of_field->low.value_or(0), of_field->high.value_or(HUGE_VAL)};
  if (!field->exact) return {interval_within(NAN, {seen, std::max(bounds.high, seen + 1)}, {seen, most})};
  if (of_field->exact) return {*of_field};
  const Range with_room{bounds.low, std::max(bounds.high, seen + 1)};
  return {interval_within(of_field->estimate.value_or(NAN), with_room, {seen, most})};
}

/// What was seen is there for certain; what was not is at most the other values, at their extremes.
Range possible_sums(const Tally& tally, const Knowledge& knowledge) {
  double seen_sum = tally.sum.value().real();
  double seen_count = tally.count;
  for (const Tally::Sampled& unit : tally.sampled) {
    seen_sum += unit.sum;
    seen_count += unit.count;
  }
  const Range unseen{std::max(0.0, knowledge.count.low - seen_count),
                     knowledge.continued ? knowledge.count.high : std::max(0.0, knowledge.count.high - seen_count)};
  Range each = knowledge.values;
  if (knowledge.unsampled.negative == 0) each.low = std::max(each.low, 0.0);
  if (knowledge.unsampled.positive == 0) each.high = std::min(each.high, 0.0);
  return {seen_sum + times(each.low, each.low < 0 ? unseen.high : unseen.low),
          seen_sum + times(each.high, each.high > 0 ? unseen.high : unseen.low)};
}

/// Whether all values that are not zero are in units that were kept for certain.
bool has_whole_sum(const Tally& tally, const Knowledge& knowledge) {
  return knowledge.unsampled.positive == 0 && knowledge.unsampled.negative == 0 &&
         std::ranges::all_of(tally.sampled, [](const Tally::Sampled& unit) { return unit.sum == 0; });
}

/// With fewer, their spread says too little to choose between two estimates.
constexpr std::size_t kFewestUnitsToCompare = 100;

double estimated_count(const Tally& tally) {
  double count = tally.count;
  for (const Tally::Sampled& unit : tally.sampled) count += unit.count * unit.weight;
  return count;
}

/// Σ(y − r)
Total excess_over(double r, const Tally& tally, const Knowledge& knowledge) {
  const UnsampledWeight::OfMeasure& most = knowledge.unsampled;
  Total total{tally.sum.value().real() - r * tally.count, {}, {}};
  total.positive.largest = most.positive + times(std::max(-r, 0.0), most.values);
  total.negative.largest = most.negative + times(std::max(r, 0.0), most.values);
  if (!knowledge.continued) {
    total.positive.largest =
        std::min(total.positive.largest, times(std::max(knowledge.values.high - r, 0.0), most.values));
    total.negative.largest =
        std::min(total.negative.largest, times(std::max(r - knowledge.values.low, 0.0), most.values));
  }
  total.add_each(tally.sampled, [r](const Tally::Sampled& unit) { return unit.sum - r * unit.count; });
  return total;
}

}  // namespace

Total Estimator::total_of(const Tally& tally, const UnsampledWeight::OfMeasure& unsampled) {
  Total total{tally.sum.value().real(), {.largest = unsampled.positive}, {.largest = unsampled.negative}};
  total.add_each(tally.sampled, [](const Tally::Sampled& unit) { return unit.sum; });
  return total;
}

Value Estimator::estimate(const Measure& measure, const Tally& tally, Knowledge knowledge) const {
  // The summary has a leaf's text whole, and a comment can cut it into other numbers.
  if (tally.range.count > 0 && !knowledge.continued) {
    if (tally.range.low.real() < knowledge.values.low) knowledge.values.low = -HUGE_VAL;
    if (tally.range.high.real() > knowledge.values.high) knowledge.values.high = HUGE_VAL;
  }
  Value value;
  switch (measure.aggregate.kind) {
    case Aggregate::count:
      value = sum(measure, tally, knowledge);
      return value.exact && !value.estimate ? exact_value(0) : value;
    case Aggregate::sum: value = sum(measure, tally, knowledge); break;
    case Aggregate::avg: value = average(tally, knowledge); break;
    case Aggregate::stddev: value = deviation(tally, knowledge); break;
    case Aggregate::min: value = extreme(true, tally, knowledge); break;
    case Aggregate::max: value = extreme(false, tally, knowledge); break;
    case Aggregate::median:
    case Aggregate::quantile: value = quantile(measure.aggregate.fraction, tally, knowledge); break;
    case Aggregate::distinct: value = distinct(tally, knowledge); break;
  }
  value.missing = tally.missing + (tally.is_mixed() ? tally.dates : 0);
  return value;
}

Value Estimator::sum(const Measure& measure, const Tally& tally, const Knowledge& knowledge) const {
  const bool has_values = tally.range.count > 0 || knowledge.count.low > 0;
  if (has_whole_sum(tally, knowledge)) {
    if (has_values) return exact_value(value_or_refuse(tally.sum, measure.aggregate.name()));
    return is_complete(tally, knowledge) ? exactly_nothing() : Value{interval_within(NAN, {0, 0}, {})};
  }
  const Range possible = possible_sums(tally, knowledge);
  if (is_one_number(possible)) return has_values ? exact_value(possible.low) : without_values(tally, knowledge);
  Total total = total_of(tally, knowledge.unsampled);
  if (!std::isfinite(total.estimate())) refuse_too_large(measure.aggregate.name());
  if (knowledge.count.is_point() && !knowledge.continued && tally.sampled.size() >= kFewestUnitsToCompare) {
    // The exact count times the mean. It is the better, unless the sample favours large values already.
    const double mean = total.estimate() / estimated_count(tally);
    Total by_mean = excess_over(mean, tally, knowledge);
    by_mean.certain += mean * knowledge.count.low;
    if (intervals_.bounds(by_mean).width() < 0.9 * intervals_.bounds(total).width()) total = by_mean;
  }
  return {interval_within(total.estimate(), intervals_.bounds(total), possible)};
}

Value Estimator::average(const Tally& tally, const Knowledge& knowledge) const {
  const double count = estimated_count(tally);
  if (count == 0) return without_values(tally, knowledge);
  if (is_complete(tally, knowledge)) return exact_value(tally.sum.mean(count));
  if (is_one_number(knowledge.values)) return exact_value(knowledge.values.low);
  const double certain = tally.sum.value().real();
  if (certain == 0 && has_whole_sum(tally, knowledge)) return exact_value(0);
  // With an exact count, a sum that is known gives the mean.
  if (const Range sums = possible_sums(tally, knowledge);
      knowledge.count.is_point() && knowledge.count.low > 0 && is_one_number(sums))
    return exact_value(sums.low / knowledge.count.low);
  const double mean = total_of(tally, {}).estimate() / count;
  const auto excess = [&](double r) { return excess_over(r, tally, knowledge); };
  return {interval_within(mean, intervals_.ratio_bounds(mean, knowledge.values, excess), knowledge.values)};
}

/// The mean of (y − m)² about the estimated mean m is a ratio like any mean. The variance is that, less (mean − m)².
Value Estimator::deviation(const Tally& tally, const Knowledge& knowledge) const {
  if (is_complete(tally, knowledge)) return exact_or_nothing(standard_deviation(tally.sum, tally.squares, tally.count));
  const Range values = knowledge.values;
  const Range possible{0, (values.high - values.low) * std::numbers::sqrt2 / 2};  // which two values reach
  const double count = estimated_count(tally);
  if (tally.range.count < 2) return {interval_within(NAN, {}, possible)};
  const Estimator each(intervals_.stricter(0.5, 0.5));  // two intervals must both hold
  const Value mean = each.average(tally, knowledge);
  const double centre = mean.estimate.value_or(0);
  const auto furthest_in = [&](Range range) { return std::pow(std::max(range.high - centre, centre - range.low), 2); };
  std::vector<double> of_units(tally.sampled.size());
  for (const auto& [value, unit] : tally.sampled_values) of_units[unit] += std::pow(value - centre, 2);
  const double certain = squares_about(centre, tally.sum, tally.squares, tally.count);
  const auto excess = [&](double r) {  // Σ((y − m)² − r)
    Total total{certain - r * tally.count,
                {.largest = times(std::max(furthest_in(values) - r, 0.0), knowledge.unsampled.values)},
                {.largest = times(r, knowledge.unsampled.values)}};
    for (std::size_t i = 0; i < of_units.size(); ++i)
      total.add(of_units[i] - r * tally.sampled[i].count, tally.sampled[i].weight);
    return total;
  };
  const double squares = excess(0).estimate() / count;
  if (!std::isfinite(squares)) return {interval_within(NAN, {}, possible)};
  const Range bounds = each.intervals_.ratio_bounds(squares, {0, furthest_in(values)}, excess);
  const double shift = furthest_in({mean.low.value_or(-HUGE_VAL), mean.high.value_or(HUGE_VAL)});
  // n/(n − 1) is largest for the fewest values that there can be.
  const auto seen = static_cast<double>(tally.range.count);
  return {interval_within(std::sqrt(squares * count / (count - 1)),
                          {std::sqrt(std::max(0.0, bounds.low - shift)), std::sqrt(bounds.high * seen / (seen - 1))},
                          possible)};
}

/// The least value with at least that fraction of all values at or below it.
Value Estimator::quantile(double fraction, const Tally& tally, const Knowledge& knowledge) const {
  if (tally.range.count == 0) return without_values(tally, knowledge);
  if (is_complete(tally, knowledge)) {
    const double rank = rank_of_quantile(fraction, static_cast<double>(tally.values.size()));
    std::vector<Number> values(tally.values.begin(), tally.values.end());
    const auto nth = values.begin() + static_cast<std::ptrdiff_t>(rank) - 1;
    std::nth_element(values.begin(), nth, values.end());
    return exact_value(*nth);
  }
  if (is_one_number(knowledge.values)) return exact_value(knowledge.values.low);
  std::vector<double> certain;
  std::ranges::transform(tally.values, std::back_inserter(certain), &Number::real);
  std::ranges::sort(certain);
  std::vector<double> candidates = certain;
  for (const auto& [value, unit] : tally.sampled_values) candidates.push_back(value);
  std::ranges::sort(candidates);
  std::vector<double> at_or_below(tally.sampled.size());
  const auto excess = [&](double t) {  // Σ(q − 1[y ≤ t]), which falls as t grows
    std::ranges::fill(at_or_below, 0);
    for (const auto& [value, unit] : tally.sampled_values) at_or_below[unit] += value <= t ? 1 : 0;
    Total total{fraction * tally.count - static_cast<double>(std::ranges::upper_bound(certain, t) - certain.begin()),
                {.largest = times(fraction, knowledge.unsampled.values)},
                {.largest = times(1 - fraction, knowledge.unsampled.values)}};
    for (std::size_t i = 0; i < at_or_below.size(); ++i)
      total.add(fraction * tally.sampled[i].count - at_or_below[i], tally.sampled[i].weight);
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
  return {interval_within(estimate, {low, high}, knowledge.values)};
}

Range Estimator::share_bounds(const Tally& group, const UnsampledWeight::OfMeasure& unsampled, const Tally& all,
                              const Total& whole) const {
  if (!(whole.estimate() > 0)) return {0, 1};
  const Total own = total_of(group, unsampled);
  Total::Side rest = whole.positive;
  rest.sum = std::max(0.0, rest.sum - own.positive.sum);
  for (const Tally::Sampled& unit : group.sampled) {
    const double in_all = all.sampled[unit.in_totals].sum;
    rest.squares -= Total::variance_of(in_all, unit.weight) - Total::variance_of(in_all - unit.sum, unit.weight);
  }
  if (rest.squares < 1e-12 * whole.positive.squares) rest.sum = rest.squares = 0;
  const double estimate = own.estimate() / whole.estimate();
  // Σy(1[in the group] − r). A unit on both sides counts as two, which only widens the bounds.
  const auto excess = [&](double r) {
    return Total{own.certain - r * whole.certain, own.positive.scaled(1 - r), rest.scaled(r)};
  };
  return intervals_.ratio_bounds(estimate, {0, 1}, excess);
}

}  // namespace statsreduce
