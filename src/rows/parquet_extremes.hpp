#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>

#include "rows/parquet_facts.hpp"

namespace statsreduce {

/// The least and the greatest of a column's values, by which readers skip row groups. They need at least one value.
template <class Value>
class ColumnExtremes {
 public:
  void add(Value value) {
    least_ = std::min(least_, value);
    greatest_ = std::max(greatest_, value);
  }

  // The two zeros of doubles compare as equal, so the format asks for the one that bounds both.
  [[nodiscard]] Extreme least() const { return extreme(least_, static_cast<Value>(-0.0)); }
  [[nodiscard]] Extreme greatest() const { return extreme(greatest_, Value{}); }

 private:
  static Extreme extreme(Value value, Value zero) {
    if (value == zero) value = zero;
    return {.bytes = std::string(reinterpret_cast<const char*>(&value), sizeof value), .is_known = true};
  }

  Value least_ = std::numeric_limits<Value>::max();
  Value greatest_ = std::numeric_limits<Value>::lowest();
};

/// Text is ordered by its bytes. A long one gives a bound that is short, and still valid UTF-8.
template <>
class ColumnExtremes<std::string_view> {
 public:
  void add(std::string_view text) {
    // A first byte between those of the extremes settles most texts.
    if (!text.empty() && first_byte(text) > first_of_least_ && first_byte(text) < first_of_greatest_) return;
    compare(text.substr(0, kLongest + 1));
  }

  [[nodiscard]] Extreme least() const;
  [[nodiscard]] Extreme greatest() const;

 private:
  static constexpr std::size_t kLongest = 64;

  static unsigned char first_byte(std::string_view text) { return static_cast<unsigned char>(text.front()); }
  void compare(std::string_view start);

  /// With one byte more than we write, which shows whether the text goes on.
  std::string least_, greatest_;
  unsigned char first_of_least_ = 0;
  unsigned char first_of_greatest_ = 0;
  bool has_values_ = false;
};

}  // namespace statsreduce
