#pragma once

#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace statsreduce {

__extension__ using Int128 = __int128;

/// From this magnitude on, a double cannot hold every integer.
constexpr double kWideIntegers = 0x1p53;

/// A number of a query. It is a double, as in XPath, except that a *wide* integer, such as an id of 19 digits, keeps
/// all its digits. Those reach 2^106, so that sums of 64-bit integers are exact too.
class Number {
 public:
  constexpr Number() = default;
  constexpr Number(double real) : real_(real) {}  // NOLINT(google-explicit-constructor): every double is one

  static Number of_integer(Int128 integer);
  /// `rounded` is what `text` reads as. The digits that rounding lost are taken from the text.
  static Number of_text(std::string_view text, double rounded) {
    return std::abs(rounded) < kWideIntegers ? Number(rounded) : of_long_text(text, rounded);
  }
  static constexpr Number missing() { return std::numeric_limits<double>::quiet_NaN(); }

  /// The nearest double.
  [[nodiscard]] double real() const { return real_; }
  [[nodiscard]] bool is_missing() const { return std::isnan(real_); }
  [[nodiscard]] bool is_wide() const { return wide_ != 0; }
  /// Nothing for a fraction, and for a double so large that it may be a rounded one.
  [[nodiscard]] std::optional<Int128> integer() const {
    if (is_wide()) return static_cast<Int128>(real_) + rest_;
    if (!(std::abs(real_) < kWideIntegers)) return std::nullopt;
    const auto whole = static_cast<std::int64_t>(real_);
    return static_cast<double>(whole) == real_ ? std::optional<Int128>(whole) : std::nullopt;
  }

  /// The shortest text that reads back as this number.
  [[nodiscard]] std::string text() const;

  friend std::partial_ordering operator<=>(Number one, Number other) {
    return one.real_ == other.real_ ? one.rest() <=> other.rest() : one.real_ <=> other.real_;
  }
  friend bool operator==(Number one, Number other) { return std::is_eq(one <=> other); }

  // Exact if both sides and the result are integers, and else as doubles.
  friend Number operator+(Number one, Number other);
  friend Number operator-(Number one, Number other) { return one + -other; }
  friend Number operator*(Number one, Number other);
  friend Number operator/(Number one, Number other);
  friend Number operator%(Number one, Number other);
  Number operator-() const { return is_wide() ? of_integer(-*integer()) : Number(0 - real_); }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    std::int64_t remainder = rest();
    bool wide = is_wide();
    archive& real_& remainder& wide;
    if constexpr (Archive::is_loading::value) {
      if (wide && std::abs(real_) <= kWidest) *this = of_integer(static_cast<Int128>(real_) + remainder);
    }
  }

 private:
  static constexpr double kWidest = 0x1p106;
  static Number of_long_text(std::string_view text, double rounded);
  [[nodiscard]] std::int64_t rest() const { return rest_; }

  double real_ = 0;
  std::int64_t rest_ : 56 = 0;  ///< A wide integer less `real_`.
  std::uint64_t wide_ : 8 = 0;
};

/// Exact for two integers.
Number floor_of_quotient(Number dividend, Number divisor);

}  // namespace statsreduce
