#include "query/estimate/summary_values.hpp"

#include <map>

#include "base/spread.hpp"
#include "statistics/cells.hpp"
#include "xpath/advice.hpp"

namespace statsreduce {
namespace {

/// A field's values as a measure takes them.
struct Listed {
  std::map<Number, std::uint64_t, std::less<>> numbers;
  ExactSum sum;
  double count = 0;
  TimeRange times;
  double dates = 0;
};

Listed read_listed(const Measure& measure, const FieldStats& field, Converter& converter) {
  const std::string& where = measure.nodes_in_parts()->source;
  Listed listed;
  for (const auto& [text, times] : field.values.counts) {
    converter.weight = static_cast<double>(times);
    if (measure.is_extreme() && sorts_as_date(text)) {
      listed.times.add(text);
      listed.dates += converter.weight;
      converter.accept(text, where);
    } else if (const Number number = converter.number(text, where); !number.is_missing()) {
      listed.numbers[number] += times;
      listed.sum.add(number, times);
      listed.count += converter.weight;
    }
  }
  if (listed.count > 0 && listed.dates > 0) {
    if (!converter.rule().skip_non_numeric) refuse_mixed_extremes(listed.times.first(), where);
    converter.weight = listed.dates;
    converter.skip(listed.times.first(), where);
  }
  return listed;
}

Value aggregate_listed(const Measure& measure, const Listed& listed, double count) {
  const bool least = measure.aggregate.kind == Aggregate::min;
  if (listed.count == 0 && listed.dates > 0) return exact_date(least ? listed.times.first() : listed.times.last());
  if (count == 0) return exactly_nothing();
  if (measure.is_extreme()) return exact_value(least ? listed.numbers.begin()->first : listed.numbers.rbegin()->first);
  if (measure.aggregate.kind == Aggregate::avg) return exact_value(listed.sum.mean(count));
  if (measure.aggregate.kind == Aggregate::stddev) {
    ExactSum squares;
    for (const auto& [number, times] : listed.numbers) squares.add_square(number, times);
    return exact_or_nothing(standard_deviation(listed.sum, squares, count));
  }
  if (!measure.is_quantile()) return exact_value(value_or_refuse(listed.sum, measure.aggregate.name()));
  double left = rank_of_quantile(measure.aggregate.fraction, count);
  auto entry = listed.numbers.begin();
  while ((left -= static_cast<double>(entry->second)) > 0) ++entry;
  return exact_value(entry->first);
}

/// For a field of many values. Gives how many it took, as `missing`.
std::optional<Value> extreme_of_many(const Measure& measure, const FieldStats& field, Converter& converter) {
  const bool least = measure.aggregate.kind == Aggregate::min;
  const NumberRule& rule = converter.rule();
  if (!rule.thousands.empty() || field.rounded_integers) return std::nullopt;
  const NumberRange with_commas = rule.decimal_comma ? field.comma_numbers : NumberRange{};
  std::uint64_t taken = field.numbers.count + with_commas.count;
  Value value;
  if (taken > 0) {
    value = exact_value(least ? std::min<Number>(field.least(), with_commas.low)
                              : std::max<Number>(field.greatest(), with_commas.high));
  } else if (const std::optional<KnownTimes> times = known_times(field); times && times->attained) {
    value = exact_date(least ? times->range.first() : times->range.last());
    taken = field.dates;
  } else {
    return std::nullopt;
  }
  const std::uint64_t others = field.count() - field.missing - taken;
  if (others > 0 && !rule.skip_non_numeric) return std::nullopt;
  const std::string& where = measure.nodes_in_parts()->source;
  converter.weight = static_cast<double>(taken);
  converter.count_as_read(where);
  converter.weight = static_cast<double>(others);
  if (others > 0) converter.skip("", where);
  value.missing = static_cast<double>(taken);
  return value;
}

}  // namespace

/// The margin keeps 0.07 × 100 from rounding up to 8.
double rank_of_quantile(double fraction, double count) {
  return std::max(1.0, std::ceil(fraction * count * (1 - 1e-14)));
}

std::optional<Value> value_from_summary(const Measure& measure, const SummaryBounds::Field& field, Range bases,
                                        const NumberRule& rule, ConversionLog& log) {
  const bool of_totals = measure.is_total_of_parts();
  if (!field.exact || (of_totals && !bases.is_point())) return std::nullopt;
  ConversionLog exact_log;
  Converter converter(rule);
  converter.log = &exact_log;
  std::optional<Value> value;
  double taken = 0;
  if (measure.expression.operation == Operation::count) {
    Listed nodes;
    nodes.sum.add(field.nodes);
    value = aggregate_listed(measure, nodes, bases.high);
  } else if (field.stats.values.many) {
    value = measure.is_extreme() ? extreme_of_many(measure, field.stats, converter) : std::nullopt;
    if (!value) return std::nullopt;
    taken = value->missing.value_or(0);
  } else if (measure.aggregate.kind == Aggregate::distinct) {
    value = exact_value(static_cast<double>(field.stats.values.counts.size()));
    taken = static_cast<double>(field.stats.count());
  } else {
    const Listed listed = read_listed(measure, field.stats, converter);
    value = aggregate_listed(measure, listed, of_totals ? bases.high : listed.count);
    taken = listed.count > 0 ? listed.count : listed.dates;
  }
  value->missing = of_totals ? 0 : field.nodes - taken;
  log = std::move(exact_log);
  return value;
}

std::optional<KnownTimes> known_times(const FieldStats& field) {
  KnownTimes known{field.times, field.longest <= kLongestFewValue};
  if (!field.values.many) {
    for (const auto& [text, times] : field.values.counts) {
      if (sorts_as_date(text)) known.range.add(text);
    }
  } else if (field.texts > 0) {
    return std::nullopt;  // to the summary, a time in RFC 2822 is text
  }
  if (known.range.is_empty()) return std::nullopt;
  if (field.times_by_text) {
    constexpr double zones_and_a_day = 3 * kSecondsPerDay;
    known.range.add(format_time(std::floor(known.range.first_instant().as_seconds()) - zones_and_a_day));
    known.range.add(format_time(std::floor(known.range.last_instant().as_seconds()) + zones_and_a_day));
    known.attained = false;
  }
  return known;
}

}  // namespace statsreduce
