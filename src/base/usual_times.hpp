#pragma once

#include <chrono>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "base/time.hpp"

// Shortcuts for the spellings that nearly all times have, in which each field has a fixed place. They never refuse a
// text: where they give nothing, `read_time` decides.

namespace statsreduce {

constexpr std::int64_t kMicrosecondsPerSecond = 1'000'000;

/// Three numbers of two digits with a mark between them, such as `24-01-31` or `10:30:00`, read as one word.
class ThreePairs {
 public:
  ThreePairs(const char* text, char mark) {
    constexpr std::uint64_t zeros = 0x3030'0030'3000'3030;
    constexpr std::uint64_t marks = 0x0000'0100'0001'0000;
    std::memcpy(&digits_, text, sizeof digits_);
    digits_ ^= zeros | marks * static_cast<std::uint8_t>(mark);
  }

  /// Each digit has become a byte of at most 9, and each mark a zero. Anything more carries into its byte's top bit.
  [[nodiscard]] bool is_valid() const {
    constexpr std::uint64_t room = 0x7676'7F76'767F'7676;
    return (((digits_ + room) | digits_) & 0x8080'8080'8080'8080) == 0;
  }

  [[nodiscard]] int pair(int index) const {
    const std::uint64_t bytes = digits_ >> 24 * index;
    return static_cast<int>(10 * (bytes & 0xFF) + (bytes >> 8 & 0xFF));
  }

 private:
  std::uint64_t digits_ = 0;
};

/// Days since the epoch, of `2024-01-31`.
[[gnu::always_inline]] inline std::optional<std::int32_t> usual_date(std::string_view text) {
  if (text.size() != 10 || !is_digit(text[0]) || !is_digit(text[1])) return std::nullopt;
  const ThreePairs fields(text.data() + 2, '-');
  if (!fields.is_valid()) return std::nullopt;
  const int year = 1000 * (text[0] - '0') + 100 * (text[1] - '0') + fields.pair(0);
  const std::chrono::year_month_day date = std::chrono::year(year) / fields.pair(1) / fields.pair(2);
  if (!date.ok()) return std::nullopt;
  return static_cast<std::int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
}

/// Seconds east of UTC, of the six bytes of `+01:00`.
[[gnu::always_inline]] inline std::optional<int> usual_zone(std::string_view text) {
  const bool has_shape = (text[0] == '+' || text[0] == '-') && is_digit(text[1]) && is_digit(text[2]) &&
                         text[3] == ':' && is_digit(text[4]) && is_digit(text[5]);
  const int hours = 10 * (text[1] - '0') + (text[2] - '0');
  const int minutes = 10 * (text[4] - '0') + (text[5] - '0');
  if (!has_shape || hours > 23 || minutes > 59) return std::nullopt;
  return (text[0] == '+' ? 60 : -60) * (60 * hours + minutes);
}

/// Microseconds since the epoch, of `2024-01-31T10:30:00`, which may go on with up to six decimals and a `Z` or
/// `+01:00`.
[[gnu::always_inline]] inline std::optional<std::int64_t> usual_timestamp(std::string_view text) {
  int east = 0;
  if (text.ends_with('Z')) {
    text.remove_suffix(1);
  } else if (const std::optional<int> zone =
                 text.size() >= 25 ? usual_zone(text.substr(text.size() - 6)) : std::nullopt) {
    east = *zone;
    text.remove_suffix(6);
  }
  if (text.size() < 19 || (text[10] != 'T' && text[10] != ' ')) return std::nullopt;
  const std::optional<std::int32_t> days = usual_date(text.substr(0, 10));
  const ThreePairs clock(text.data() + 11, ':');
  if (!days || !clock.is_valid() || clock.pair(0) > 23 || clock.pair(1) > 59 || clock.pair(2) > 59) return std::nullopt;
  const std::int64_t seconds =
      *days * kSecondsPerDay + 3600 * clock.pair(0) + 60 * clock.pair(1) + clock.pair(2) - east;
  std::int64_t microseconds = seconds * kMicrosecondsPerSecond;

  const std::string_view fraction = text.substr(19);
  if (fraction.empty()) return microseconds;
  if (fraction.front() != '.' || fraction.size() < 2 || fraction.size() > 7) return std::nullopt;
  std::uint32_t place = kMicrosecondsPerSecond;
  for (const char c : fraction.substr(1)) {
    if (!is_digit(c)) return std::nullopt;
    place /= 10;
    microseconds += std::int64_t{place} * (c - '0');
  }
  return microseconds;
}

}  // namespace statsreduce
