#pragma once

#include <optional>

#include "query/analysis/summary_bounds.hpp"
#include "xpath/conversion.hpp"

namespace statsreduce {

/// How many of `count` values must be at or below a quantile.
double rank_of_quantile(double fraction, double count);

/// The exact aggregate of a query's one group, if the summary has all that it takes. `bases` is how many base nodes
/// there are. What the options did to the values then replaces `log`.
std::optional<Value> value_from_summary(const Measure& measure, const SummaryBounds::Field& field, Range bases,
                                        const NumberRule& rule, ConversionLog& log);

/// The dates of a field, as `--min` and `--max` take them, lie within these.
struct KnownTimes {
  TimeRange range;
  bool attained = false;  ///< Both are values of the field.
};
std::optional<KnownTimes> known_times(const FieldStats& field);

}  // namespace statsreduce
