#pragma once

#include "query/analysis/summary_bounds.hpp"
#include "query/analysis/unsampled_weight.hpp"
#include "query/groups/groups.hpp"
#include "statistics/interval.hpp"

namespace statsreduce {

/// What is known of one measure in one group, beside its tally.
struct Knowledge {
  UnsampledWeight::OfMeasure unsampled;
  Range values;                                 ///< Of each value.
  Range count{0, HUGE_VAL};                     ///< Of the values.
  const SummaryBounds::Field* field = nullptr;  ///< If the summary describes them.
  bool continued = false;                       ///< Each is a total, of which one unit may have only a part.
};

/// Turns one tally into an aggregate's estimate and bounds. A value is exact only if nothing that bears on it was
/// discarded, or if what was seen and what the summary knows leave one possibility.
class Estimator {
 public:
  explicit Estimator(GammaIntervals intervals) : intervals_(std::move(intervals)) {}

  [[nodiscard]] Value estimate(const Measure& measure, const Tally& tally, Knowledge knowledge) const;

  /// Σv/π of a tally, before any clamping.
  static Total total_of(const Tally& tally, const UnsampledWeight::OfMeasure& unsampled);

  /// Bounds on the share of `group` in `all`, for values that are not negative. `whole` is `total_of(all)`.
  [[nodiscard]] Range share_bounds(const Tally& group, const UnsampledWeight::OfMeasure& unsampled, const Tally& all,
                                   const Total& whole) const;

 private:
  [[nodiscard]] Value sum(const Measure& measure, const Tally& tally, const Knowledge& knowledge) const;
  [[nodiscard]] Value average(const Tally& tally, const Knowledge& knowledge) const;
  [[nodiscard]] Value deviation(const Tally& tally, const Knowledge& knowledge) const;
  [[nodiscard]] Value quantile(double fraction, const Tally& tally, const Knowledge& knowledge) const;

  GammaIntervals intervals_;
};

}  // namespace statsreduce
