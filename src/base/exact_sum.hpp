#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "base/number.hpp"

namespace statsreduce {

/// A sum that is rounded once, at the end. So it does not depend on the order of its terms, and 1e16 + 1 − 1e16 is 1.
/// Ordinary terms go to a fixed-point number with 64 binary places, which is quick and takes three words.
class ExactSum {
 public:
  ExactSum() = default;
  ExactSum(const ExactSum& other) { merge(other); }
  ExactSum(ExactSum&& other) noexcept = default;
  ExactSum& operator=(const ExactSum& other) { return *this = ExactSum(other); }
  ExactSum& operator=(ExactSum&& other) noexcept = default;
  ~ExactSum() = default;

  void add(Number term) {
    if (!(std::abs(term.real()) < kWideIntegers)) return add_unusual(term);
    const auto whole = static_cast<std::int64_t>(term.real());
    const double places = (term.real() - static_cast<double>(whole)) * 0x1p63;
    const auto bits = static_cast<std::int64_t>(places);
    if (static_cast<double>(bits) != places) return add_unusual(term);
    add_fixed(bits < 0 ? whole - 1 : whole, static_cast<std::uint64_t>(bits) << 1);
  }
  void add(Number term, std::uint64_t times);
  void add_square(Number number, std::uint64_t times = 1);
  void merge(const ExactSum& other);

  /// Infinite if no double is that large.
  [[nodiscard]] Number value() const;
  [[nodiscard]] Number mean(double count) const;
  /// Numbers that add up to it exactly. No two share a binary place, and the smallest comes first.
  [[nodiscard]] std::vector<long double> parts() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    bool has_rest = rest_ != nullptr;
    archive& whole_& fraction_& has_rest;
    if (!has_rest) return;
    auto upper = static_cast<std::int64_t>(rest().integers >> 64);
    auto lower = static_cast<std::uint64_t>(rest_->integers);
    archive& upper& lower & rest_->parts;
    rest_->integers = static_cast<Int128>(upper) * (Int128{1} << 64) + lower;
  }

 private:
  /// What is too large or too fine for the fixed-point number.
  struct Rest {
    Int128 integers = 0;
    /// Shewchuk's expansion, which seldom has more than two. Long doubles cannot overflow on the way.
    std::vector<long double> parts;
  };

  void add_fixed(std::int64_t whole, std::uint64_t fraction) {
    fraction_ += fraction;
    whole_ += whole + (fraction_ < fraction ? 1 : 0);
    constexpr std::int64_t roomy = std::int64_t{1} << 61;
    if (whole_ > roomy || whole_ < -roomy) add_integer(std::exchange(whole_, 0));
  }
  void add_unusual(Number term);
  void add_integer(Int128 term);
  void add_multiple(long double term, std::uint64_t times);
  Rest& rest();
  [[nodiscard]] long double total() const;

  std::int64_t whole_ = 0;
  std::uint64_t fraction_ = 0;  ///< In units of 2^-64.
  std::unique_ptr<Rest> rest_;
};

}  // namespace statsreduce
