#pragma once

#include <cstdint>
#include <vector>

#include "base/number.hpp"

namespace statsreduce {

/// A sum that is rounded once, at the end. So it does not depend on the order of its terms, and 1e16 + 1 − 1e16 is 1.
class ExactSum {
 public:
  void add(Number term);
  void add(Number term, std::uint64_t times);
  void merge(const ExactSum& other);

  /// Infinite if no double is that large.
  [[nodiscard]] Number value() const;
  [[nodiscard]] Number mean(double count) const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    auto upper = static_cast<std::int64_t>(integers_ >> 64);
    auto lower = static_cast<std::uint64_t>(integers_);
    archive& upper& lower& parts_;
    if constexpr (Archive::is_loading::value) integers_ = static_cast<Int128>(upper) * (Int128{1} << 64) + lower;
  }

 private:
  void add_integer(Int128 term);
  void add_part(long double term);
  [[nodiscard]] long double total() const;

  Int128 integers_ = 0;
  /// The other terms add up to exactly the sum of these. No two share a binary place, and the smallest comes first
  /// (Shewchuk's expansion). There are seldom more than two. Long doubles cannot overflow on the way.
  std::vector<long double> parts_;
};

}  // namespace statsreduce
