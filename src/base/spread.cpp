#include "base/spread.hpp"

#include <boost/multiprecision/cpp_bin_float.hpp>

namespace statsreduce {
namespace {

/// It holds the square of any sum of 64-bit integers.
using Precise = boost::multiprecision::cpp_bin_float_100;

Precise precise(const ExactSum& sum) {
  Precise total;
  for (const long double part : sum.parts()) total += part;
  return total;
}

}  // namespace

double squares_about(double centre, const ExactSum& sum, const ExactSum& squares, double count) {
  const Precise total = precise(squares) - 2 * Precise(centre) * precise(sum) + Precise(centre) * centre * count;
  return std::max(0.0, total.convert_to<double>());
}

Number standard_deviation(const ExactSum& sum, const ExactSum& squares, double count) {
  if (count < 2) return Number::missing();
  const Precise total = precise(sum);
  const Precise variance = (precise(squares) * count - total * total) / count / (count - 1);
  return static_cast<double>(std::sqrt(std::max(0.0L, variance.convert_to<long double>())));
}

}  // namespace statsreduce
