#pragma once

#include <cmath>
#include <numbers>

#include "base/hash.hpp"

namespace statsreduce {

/// SplitMix64. Unlike the standard distributions, it gives the same numbers with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : stream_(scramble(seed)) {}

  std::uint64_t bits() { return combine(stream_, drawn_++); }
  std::uint64_t below(std::uint64_t limit) { return bits() % limit; }
  double uniform() { return to_unit_interval(bits()); }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  std::uint64_t stream_;
  std::uint64_t drawn_ = 0;
};

}  // namespace statsreduce
