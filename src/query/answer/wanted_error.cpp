#include "query/answer/wanted_error.hpp"

#include "sketch/model/thresholds.hpp"
#include "statistics/tail_bounds.hpp"

namespace statsreduce {
namespace {

/// A sketch that is larger than this, or than that part of its input, costs more to make and to ask than reading the
/// XML does. One of the default size never does.
constexpr double kLargestUsefulSize = 1 << 30;
constexpr double kLargestUsefulPart = 0.25;

/// For the noise in an error, and in a threshold.
constexpr double kMargin = 1.3;

struct Errors {
  double reached = 0;
  /// Of those that fall as the square root of the sample, and relative to the least that the value may be. It is
  /// infinite if some error does not.
  double for_planning = 0;
};

/// Relative to the estimate. It is 0 only for what is exact.
double error_of(const Value& value, const Row& row, double confidence) {
  if (value.exact) return 0;
  if (!value.estimate || !value.low || !value.high) return kInfinity;
  const double error = std::max(*value.high - *value.estimate, *value.estimate - *value.low);
  // The bounds of a quantile may meet at a common value. Its rank is still an estimate.
  return error > 0 ? error / std::abs(*value.estimate) : share_bound(1, static_cast<double>(row.support), confidence);
}

double error_for_planning(const Measure& measure, const Value& value, double error) {
  if (value.exact) return 0;
  const double low = value.low.value_or(-kInfinity);
  const double high = value.high.value_or(kInfinity);
  // A quantile of whole numbers may lie between two of them, however large the sample.
  const bool moves_in_steps =
      measure.is_quantile() && low < high && std::trunc(low) == low && std::trunc(high) == high && high - low <= 4;
  const bool gains_from_size =
      !measure.is_extreme() && measure.aggregate.kind != Aggregate::distinct && !moves_in_steps;
  if (!gains_from_size || (low <= 0 && high >= 0)) return kInfinity;
  return error * std::abs(value.estimate.value_or(0)) / std::min(std::abs(low), std::abs(high));
}

Errors errors_of(const Answer& answer, const QueryPlan& plan, double wanted) {
  Errors errors{answer.l1_bound.value_or(0), answer.l1_bound.value_or(0)};
  for (const Row& row : answer.rows) {
    for (std::size_t i = 0; i < row.values.size(); ++i) {
      const Value& value = row.values[i];
      const bool is_in_l1_bound = value.share && !answer.groups_overlap;
      if (is_in_l1_bound) continue;
      const double error = error_of(value, row, answer.confidence);
      errors.reached = std::max(errors.reached, error);
      if (error <= wanted) continue;
      // A larger sample would bring further groups, each with few records.
      const double expected = answer.unseen ? kInfinity : error_for_planning(plan.measures[i], value, error);
      errors.for_planning = std::max(errors.for_planning, expected);
    }
  }
  if (errors.reached == 0 && !answer.exact) return {kInfinity, kInfinity};  // whole groups may be missing
  return errors;
}

}  // namespace

void compare_with_wanted_error(Answer& answer, const Reach& reach) {
  const std::optional<double> wanted = reach.plan.query.error;
  if (!wanted) return;
  const SketchData& sketch = *reach.sketch;
  const Errors errors = errors_of(answer, reach.plan, *wanted);
  answer.error_wanted = wanted;
  answer.error_reached = errors.reached;
  if (errors.reached <= *wanted) return;

  const auto input = static_cast<double>(sketch.input_bytes());
  double size = input;
  if (reach.evidence == Evidence::records) {
    const double to_keep_all = Thresholds(sketch, reach.level).uniform();
    const double growth = std::min(std::pow(errors.for_planning / *wanted, 2), to_keep_all);
    // Records that are large for the size are not charged in full, so up to here it gains none.
    const Extent kept = sketch.extent(reach.level);
    const double units = std::max(static_cast<double>(kept.units), 1.0);
    const double least = Features::kFewestUnits * static_cast<double>(kept.bytes) / units;
    const double margin = kMargin + 3 / std::sqrt(units);
    size = std::min(input, std::max(static_cast<double>(sketch.options.size), least) * std::max(growth, 1.0) * margin);
  }
  const auto usual_size = static_cast<double>(SketchOptions().size);
  answer.exact_is_cheaper = size > std::clamp(kLargestUsefulPart * input, usual_size, kLargestUsefulSize);
  constexpr double step = 1 << 16;
  if (!answer.exact_is_cheaper) answer.size_needed = static_cast<std::uint64_t>(std::ceil(size / step) * step);
}

}  // namespace statsreduce
