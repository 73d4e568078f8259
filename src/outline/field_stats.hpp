#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "base/value.hpp"
#include "outline/value_type.hpp"

namespace statsreduce {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// When a field has few values. The limits only ever tighten as a sketch grows, which keeps merging exact.
constexpr std::size_t kLongestFewValue = 128;
constexpr std::size_t kMostKeyedValues = 256;
constexpr std::size_t kMostMonths = 2400;
constexpr std::size_t most_values(std::size_t paths) {
  return std::clamp<std::size_t>(131072 / std::max<std::size_t>(paths, 1), 64, 1024);
}

/// How many numbers there are, and their extremes.
template <class Scalar>
struct Extremes {
  std::uint64_t count = 0;
  Scalar low = kInfinity;
  Scalar high = -kInfinity;

  void add(Scalar number, std::uint64_t times = 1) {
    count += times;
    low = std::min(low, number);
    high = std::max(high, number);
  }
  void merge(const Extremes& other) {
    count += other.count;
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& count& low& high;
  }
};
using NumberRange = Extremes<double>;

/// The count of each value, until there are too many.
struct ValueCounts {
  bool many = false;
  std::map<std::string, std::uint64_t, std::less<>> counts;

  void add(std::string_view value, std::uint64_t times);
  void merge(const ValueCounts& other);
  void limit(std::size_t most);
  void give_up() {
    many = true;
    counts.clear();
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& many& counts;
  }
};

/// Exact facts about the values of one attribute or leaf element. Blank values are not counted.
struct FieldStats {
  NumberRange numbers;
  std::uint64_t texts = 0;
  std::uint64_t longest = 0;  ///< In bytes, as written.
  ValueType type = ValueType::none;
  std::uint64_t dates = 0;
  std::uint64_t missing = 0;
  NumberRange comma_numbers;
  Extremes<Number> wide_numbers;  ///< Those of `numbers` that a double may have rounded.
  TimeRange times;                ///< Of the dates.
  std::string text_example, comma_example;
  ValueCounts values, months;
  bool dropped = false;  ///< By `--drop`. All that is left is `longest`, and their number as `texts`.
  // What a sketch of format 1 did not know.
  bool rounded_integers = false;  ///< `wide_numbers` lacks some.
  bool times_by_text = false;     ///< In another zone, a time may lie outside `times`.

  /// `value` is decoded and trimmed.
  void add(std::string_view value, const ParsedValue& parsed, std::uint64_t occurrences);
  void widen_type(std::string_view value, const ParsedValue& parsed);
  void widen_dates(std::string_view date);
  void merge(const FieldStats& other);
  void forget_values();

  /// The extremes of `numbers`, with all their digits unless `rounded_integers`.
  [[nodiscard]] Number least() const { return with_digits(numbers.low, wide_numbers.low); }
  [[nodiscard]] Number greatest() const { return with_digits(numbers.high, wide_numbers.high); }

  [[nodiscard]] std::uint64_t count() const { return numbers.count + comma_numbers.count + missing + dates + texts; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& numbers& texts& dates& longest& missing& comma_numbers& wide_numbers& times;
    archive& text_example& comma_example& values& months& dropped& rounded_integers& times_by_text& type;
  }

 private:
  [[nodiscard]] Number with_digits(double rounded, Number wide) const {
    return wide.real() == rounded && !rounded_integers ? wide : rounded;
  }
};

}  // namespace statsreduce
