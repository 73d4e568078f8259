#pragma once

#include <algorithm>
#include <cstdint>

namespace statsreduce {

/// A bound on what something adds to its record's chance of being kept, in units of 2^-22.
using Rate = std::uint32_t;
constexpr Rate kCertain = 1 << 22;

/// Rounds up.
constexpr Rate to_rate(double chance) {
  return chance > 0 ? static_cast<Rate>(std::min(chance, 1.0) * kCertain) + 1 : 0;
}

/// Start tags and rates, counted in one word so that the hot loop adds once. Each token holds the running total, and
/// so any stretch of the tape is summed by one subtraction.
class TapeSum {
 public:
  /// Over more tokens than this, the sum of the rates may have wrapped. That of the elements never does.
  static constexpr std::size_t kMostTokens = 1 << 14;

  constexpr TapeSum() = default;
  constexpr TapeSum(std::uint32_t elements, Rate rate) : bits_(std::uint64_t{rate} << kElementBits | elements) {}

  [[nodiscard]] constexpr std::uint32_t elements() const { return bits_ & ((1U << kElementBits) - 1); }
  [[nodiscard]] constexpr std::uint64_t rate() const { return bits_ >> kElementBits; }

  constexpr TapeSum& operator+=(TapeSum other) { return bits_ += other.bits_, *this; }
  friend constexpr TapeSum operator-(TapeSum later, TapeSum earlier) { return later.bits_ -= earlier.bits_, later; }

 private:
  static constexpr int kElementBits = 26;  // the largest record has fewer
  std::uint64_t bits_ = 0;
};

}  // namespace statsreduce
