#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>

#include "base/value.hpp"

namespace statsreduce {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// When a field has few values. The limits only ever tighten as a sketch grows, which keeps merging exact.
constexpr std::size_t kLongestFewValue = 128;
constexpr std::size_t kMostKeyedValues = 256;
constexpr std::size_t kMostMonths = 2400;
constexpr std::size_t most_values(std::size_t paths) {
  return std::clamp<std::size_t>(131072 / std::max<std::size_t>(paths, 1), 64, 1024);
}

struct NumberRange {
  std::uint64_t count = 0;
  double low = kInfinity;
  double high = -kInfinity;

  void add(double number, std::uint64_t times = 1) {
    count += times;
    low = std::min(low, number);
    high = std::max(high, number);
  }
  void merge(const NumberRange& other) {
    count += other.count;
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& count& low& high;
  }
};

/// The count of each value, until there are too many.
struct ValueCounts {
  bool many = false;
  std::map<std::string, std::uint64_t, std::less<>> counts;

  void add(std::string_view value, std::uint64_t times);
  void merge(const ValueCounts& other);
  void limit(std::size_t most);
  void give_up() { many = true, counts.clear(); }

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
  std::uint64_t dates = 0;
  std::uint64_t missing = 0;
  NumberRange comma_numbers;
  std::string first_date, last_date;
  std::string text_example, comma_example;
  ValueCounts values, months;

  /// `value` is decoded and trimmed.
  void add(std::string_view value, const Reading& reading, std::uint64_t times);
  void widen_dates(std::string_view date);
  void merge(const FieldStats& other);

  [[nodiscard]] std::uint64_t count() const { return numbers.count + comma_numbers.count + missing + dates + texts; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& numbers& texts& dates& longest& missing& comma_numbers& first_date& last_date;
    archive& text_example& comma_example& values& months;
  }
};

}  // namespace statsreduce
