#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <unordered_set>

namespace statsreduce {

/// The times that are written like one that `read_time` has accepted, and so are of its type if their day exists. One
/// wide compare tells them, where reading each would cost as much as several other values.
///
///   2024-06-24T10:30:00.25+02:00
///   ????????39T29:59:59.99±19:59    the greatest of each byte
struct alignas(64) TimeShape {
  static constexpr std::size_t kLongest = 32;
  static constexpr std::size_t kHourPlace = 11;

  /// No value fits it.
  TimeShape() { least.fill(UINT8_MAX); }
  /// `time` starts like `2024-06-24`, is a date or a timestamp, and has at most `kLongest` bytes.
  explicit TimeShape(std::string_view time);

  std::array<std::uint8_t, kLongest> least{};
  std::array<std::uint8_t, kLongest> most_above{};     ///< How far a byte may be above the least.
  std::array<std::uint8_t, kLongest> excluded_bits{};  ///< Of that distance.
  std::uint16_t last_hour = UINT16_MAX;                ///< The two bytes at `kHourPlace`, the first one on top.
};

/// By their length.
using TimeShapes = std::array<TimeShape, TimeShape::kLongest + 1>;

/// Times that do not start like `2024-06-24`, such as those of RFC 2822, and that `read_time` has accepted. Another
/// that differs only in its time of day is of the same type.
class WordedTimes {
 public:
  void add(std::string_view time);
  [[nodiscard]] bool has_one_like(std::string_view value) const;

 private:
  std::unordered_set<std::uint64_t> hashes_;
};

/// The last day of the month that `date` starts with, a digit in each half of the byte; 0 if there is no such month.
std::uint8_t last_day_of_month(std::string_view date);

}  // namespace statsreduce
