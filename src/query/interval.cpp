#include "query/interval.hpp"

#include <boost/math/special_functions/gamma.hpp>
#include <numeric>

namespace statsreduce {

Interval interval_within(double estimate, Range bounds, Range known) {
  const auto finite = [&](double value) {
    return value = known.clamp(value), std::isfinite(value) ? std::optional(value) : std::nullopt;
  };
  if (std::isnan(estimate)) return {std::nullopt, finite(bounds.low), finite(bounds.high)};
  return {finite(estimate), finite(std::min(bounds.low, estimate)), finite(std::max(bounds.high, estimate))};
}

double GammaIntervals::relative_quantile(bool upper, double shape) const {
  const auto knot = [&](std::size_t i) {
    double& value = knots_[upper ? 1 : 0][i];
    if (value == 0 && i > 0) {
      const double at = std::pow(static_cast<double>(kKnots) / static_cast<double>(i), 2);
      value = (upper ? boost::math::gamma_q_inv(at, tail_) : boost::math::gamma_p_inv(at, tail_)) / at;
    }
    return i > 0 ? value : 1;
  };
  const double place = kKnots / std::sqrt(std::max(shape, 1.0));
  const std::size_t below = std::min(static_cast<std::size_t>(place), kKnots - 1);
  return std::lerp(knot(below), knot(below + 1), place - static_cast<double>(below));
}

/// L = (V/T)·Q(δ/2; T²/V)
double GammaIntervals::least(const Total::Side& side) const {
  if (!(side.squares > 0) || !std::isfinite(side.squares)) return 0;
  return side.sum * relative_quantile(false, side.sum / side.squares * side.sum);
}

/// U = ((V + b²)/(T + b))·Q(1 − δ/2; (T + b)²/(V + b²))
double GammaIntervals::most(const Total::Side& side) const {
  const double sum = side.sum + side.largest;
  const double squares = side.squares + side.largest * side.largest;
  if (!std::isfinite(squares)) return HUGE_VAL;
  return sum * relative_quantile(true, squares > 0 ? sum / squares * sum : 1);
}

Range GammaIntervals::bounds(const Total& total) const {
  const auto& [certain, plus, minus] = total;
  return {total.estimate() - std::hypot(plus.sum - least(plus), most(minus) - minus.sum),
          total.estimate() + std::hypot(most(plus) - plus.sum, minus.sum - least(minus))};
}

Range GammaIntervals::ratio_bounds(double estimate, Range known, const std::function<Total(double)>& excess) const {
  const auto edge = [&](double limit) {
    const auto plausible = [&](double r) {
      return limit < estimate ? bounds(excess(r)).low <= 0 : bounds(excess(r)).high >= 0;
    };
    double inside = estimate;
    double outside = limit;
    if (std::isinf(limit)) outside = estimate + std::copysign(1e6 * (std::abs(estimate) + 1), limit);
    if (limit == estimate || plausible(outside)) return limit;
    // Halving, until the edge is known to a thousandth of its distance. The outer end is the safe one to report.
    for (int step = 0; step < 200 && std::abs(outside - inside) > 1e-3 * std::abs(inside - estimate); ++step) {
      const double middle = std::midpoint(inside, outside);
      if (middle == inside || middle == outside) break;
      (plausible(middle) ? inside : outside) = middle;
    }
    return outside;
  };
  estimate = known.clamp(estimate);
  return {edge(known.low), edge(known.high)};
}

}  // namespace statsreduce
