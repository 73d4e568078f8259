#pragma once

#include <cstddef>
#include <cstdint>

namespace statsreduce {

/// A number that a `ValueObserver` gives each value and each transition. The scanner only adds them up for each unit.
using Score = std::uint32_t;
/// A sum of scores that reaches this means no more than that it does.
constexpr Score kFullScore = 1 << 22;

/// Start tags and scores, counted in one word so that the hot loop adds once. Each token holds the running total, and
/// so any stretch of the tape is summed by one subtraction.
class TapeSum {
 public:
  /// Over more tokens than this, the sum of the scores may have wrapped. That of the elements never does.
  static constexpr std::size_t kMostTokens = 1 << 14;

  constexpr TapeSum() = default;
  constexpr TapeSum(std::uint32_t elements, Score score) : bits_(std::uint64_t{score} << kElementBits | elements) {}

  [[nodiscard]] constexpr std::uint32_t elements() const { return bits_ & ((1U << kElementBits) - 1); }
  [[nodiscard]] constexpr std::uint64_t score() const { return bits_ >> kElementBits; }

  constexpr TapeSum& operator+=(TapeSum other) {
    bits_ += other.bits_;
    return *this;
  }
  friend constexpr TapeSum operator-(TapeSum later, TapeSum earlier) {
    later.bits_ -= earlier.bits_;
    return later;
  }

 private:
  static constexpr int kElementBits = 26;  // the largest record has fewer
  std::uint64_t bits_ = 0;
};

}  // namespace statsreduce
