#include "statistics/interval.hpp"

#include <array>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <map>

#include "base/fail.hpp"
#include "base/invariant.hpp"
#include "base/number.hpp"

namespace statsreduce {

namespace {

/// Each halving of a tail's probability has this many levels, so that few tables are made.
constexpr double kLevelsPerHalving = 4;

/// A wide integer lies beside its double.
double outwards(double bound, double direction) {
  return std::abs(bound) >= kWideIntegers ? std::nextafter(bound, direction) : bound;
}

}  // namespace

void check_confidence(double confidence) {
  if (!(confidence > 0 && confidence < 1)) fail(Fault::usage, "--confidence must be between 0 and 1, such as 0.95");
}

Interval interval_within(double estimate, Range bounds, Range known) {
  const auto finite = [](double value) { return std::isfinite(value) ? std::optional(value) : std::nullopt; };
  if (std::isfinite(estimate)) {
    // An estimate beyond what is possible shows that the sample was unusual, and not that it was precise.
    const double moved = known.clamp(estimate) - estimate;
    bounds = {std::min(bounds.low, estimate) + std::min(moved, 0.0),
              std::max(bounds.high, estimate) + std::max(moved, 0.0)};
  }
  return {std::isnan(estimate) ? std::nullopt : finite(known.clamp(estimate)),
          finite(outwards(known.clamp(bounds.low), -HUGE_VAL)), finite(outwards(known.clamp(bounds.high), HUGE_VAL))};
}

/// The gamma law's quantiles for one probability δ/2 of failure.
class GammaIntervals::Tail {
 public:
  explicit Tail(double probability) : probability_(probability) {}

  /// L = (V/T)·Q(δ/2; T²/V)
  double least(const Total::Side& side) {
    if (!(side.squares > 0) || !std::isfinite(side.squares)) return 0;
    return side.sum * relative_quantile(false, side.sum / side.squares * side.sum);
  }

  /// U = ((V + b²)/(T + b))·Q(1 − δ/2; (T + b)²/(V + b²))
  double most(const Total::Side& side) {
    const double sum = side.sum + side.largest;
    const double squares = side.squares + side.largest * side.largest;
    if (!std::isfinite(squares)) return HUGE_VAL;
    return sum * relative_quantile(true, squares > 0 ? sum / squares * sum : 1);
  }

 private:
  static constexpr std::size_t kKnots = 512;

  /// Q(q; shape)/shape, for the lower or the upper tail.
  double relative_quantile(bool upper, double shape) {
    const auto knot = [&](std::size_t i) {
      double& value = knots_[upper ? 1 : 0][i];
      if (value == 0 && i > 0) {
        const double at = std::pow(static_cast<double>(kKnots) / static_cast<double>(i), 2);
        value = (upper ? boost::math::gamma_q_inv(at, probability_) : boost::math::gamma_p_inv(at, probability_)) / at;
      }
      return i > 0 ? value : 1;
    };
    const double place = kKnots / std::sqrt(std::max(shape, 1.0));
    const std::size_t below = std::min(static_cast<std::size_t>(place), kKnots - 1);
    return std::lerp(knot(below), knot(below + 1), place - static_cast<double>(below));
  }

  double probability_;
  /// At even steps of 1/√shape, and filled as needed: a query can have a million groups.
  std::array<std::array<double, kKnots + 1>, 2> knots_{};
};

struct GammaIntervals::Tails {
  double plain;
  std::map<int, Tail> by_level;

  /// For at most that fraction of the plain probability.
  Tail& of(double fraction) {
    const int level = fraction >= 1 ? 0 : static_cast<int>(std::ceil(-kLevelsPerHalving * std::log2(fraction) - 1e-9));
    return by_level.try_emplace(level, plain * std::exp2(-level / kLevelsPerHalving)).first->second;
  }
};

GammaIntervals::GammaIntervals(double confidence)
    : tails_(std::make_shared<Tails>(Tails{(1 - confidence) / 2, {}})), lower_(&tails_->of(1)), upper_(lower_) {}

GammaIntervals GammaIntervals::stricter(double lower, double upper) const {
  invariant(lower > 0 && upper > 0, "a bound may always fail a little");
  GammaIntervals intervals = *this;
  intervals.lower_fraction_ *= std::min(lower, 1.0);
  intervals.upper_fraction_ *= std::min(upper, 1.0);
  if (lower < 1) intervals.lower_ = &tails_->of(intervals.lower_fraction_);
  if (upper < 1) intervals.upper_ = &tails_->of(intervals.upper_fraction_);
  return intervals;
}

Range GammaIntervals::bounds(const Total& total) const {
  const auto& [certain, plus, minus] = total;
  return {total.estimate() - std::hypot(plus.sum - lower_->least(plus), lower_->most(minus) - minus.sum),
          total.estimate() + std::hypot(upper_->most(plus) - plus.sum, minus.sum - upper_->least(minus))};
}

Range GammaIntervals::ratio_bounds(double estimate, Range known, const std::function<Total(double)>& excess) const {
  const auto edge = [&](double limit) {
    if (limit == estimate) return limit;
    // Not below 0 where r is plausible, and finite.
    const auto room = [&](double r) {
      const Range of_excess = bounds(excess(r));
      const double distance = limit < estimate ? -of_excess.low : of_excess.high;
      constexpr double far = 1e150;
      return std::isnan(distance) ? far : std::clamp(distance, -far, far);
    };
    const double outside = std::isinf(limit) ? estimate + std::copysign(1e6 * (std::abs(estimate) + 1), limit) : limit;
    const double room_outside = room(outside);
    if (room_outside >= 0) return limit;
    // At the estimate itself the room may be 0, which a solver would take for the edge.
    const double room_inside = std::max(room(estimate), std::numeric_limits<double>::min());
    // By the distance from the estimate, until it is known to a thousandth. The outer end is the safe one to report.
    const double direction = limit < estimate ? -1 : 1;
    const auto room_at = [&](double distance) {
      const double found = room(estimate + direction * distance);
      return found == 0 ? std::numeric_limits<double>::min() : found;
    };
    const auto is_known = [](double near, double far) { return far - near <= 1e-3 * near; };
    const double furthest = std::min(std::abs(outside - estimate), std::numeric_limits<double>::max());
    std::uintmax_t steps = 200;
    const double distance =
        boost::math::tools::toms748_solve(room_at, 0.0, furthest, room_inside, room_outside, is_known, steps).second;
    return known.clamp(estimate + direction * distance);
  };
  estimate = known.clamp(estimate);
  return {edge(known.low), edge(known.high)};
}

}  // namespace statsreduce
