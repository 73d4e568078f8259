#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>

#include "statsreduce/query.hpp"

namespace statsreduce {

/// Refuses a level that is not between 0 and 1.
void check_confidence(double confidence);

/// A range whose ends may be infinite.
struct Range {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;

  [[nodiscard]] double clamp(double value) const { return std::min(std::max(value, low), high); }
  [[nodiscard]] double width() const { return high - low; }
  [[nodiscard]] bool is_point() const { return low == high; }
};

/// An estimate and its bounds, all kept within what is `known` for certain. Infinite ends become empty.
/// It is never exact, and clamping the estimate does not make it narrower on the other side.
Interval interval_within(double estimate, Range bounds, Range known);

/// A total Σv over all units, as a sample shows it. Each sampled unit adds a = v/π.
struct Total {
  /// What a unit of value v and weight 1/π adds to V.
  static constexpr double variance_of(double v, double weight) { return v * weight * (v * weight - v); }

  struct Side {
    double sum = 0;      ///< T = Σ|a|
    double squares = 0;  ///< V = Σa²(1 − π)
    double largest = 0;  ///< b: the largest |a| that a unit could have, sampled or not.

    void add(double size, double weight) {
      sum += size * weight;
      squares += variance_of(size, weight);
      largest = std::max(largest, size * weight);
    }
    [[nodiscard]] Side scaled(double by) const {
      return by == 0 ? Side{} : Side{sum * by, squares * by * by, largest * by};
    }
  };

  double certain = 0;  ///< From the units of probability 1.
  Side positive, negative;

  void add(double v, double weight) { (v < 0 ? negative : positive).add(std::abs(v), weight); }
  /// The same for many units, each with a `weight`. Both sides stay in registers, and no branch goes by a sign.
  template <class Units, class ValueOf>
  void add_each(const Units& units, const ValueOf& value_of) {
    Side plus = positive;
    Side minus = negative;
    for (const auto& unit : units) {
      const double v = value_of(unit);
      const double size = std::abs(v);
      plus.add(size / 2 + v / 2, unit.weight);
      minus.add(size / 2 - v / 2, unit.weight);
    }
    positive = plus;
    negative = minus;
  }
  [[nodiscard]] double estimate() const { return certain + positive.sum - negative.sum; }
};

/// The one interval routine: Fay and Feuer's gamma bounds, which allow for one more unit of the largest possible
/// weight. Normal intervals fail on skewed data, because the sample that lacks the large values also looks precise.
class GammaIntervals {
 public:
  explicit GammaIntervals(double confidence);

  /// Intervals whose lower and upper bounds each fail only that fraction as often, or a little less.
  [[nodiscard]] GammaIntervals stricter(double lower, double upper) const;

  [[nodiscard]] Range bounds(const Total& total) const;

  /// For a ratio: the r within `known` for which `excess(r)`, a total that falls as r grows, may be 0.
  [[nodiscard]] Range ratio_bounds(double estimate, Range known, const std::function<Total(double)>& excess) const;

 private:
  class Tail;
  struct Tails;

  std::shared_ptr<Tails> tails_;  ///< Shared with the stricter ones.
  Tail* lower_;
  Tail* upper_;
  double lower_fraction_ = 1, upper_fraction_ = 1;  ///< How much stricter they are than the first.
};

}  // namespace statsreduce
