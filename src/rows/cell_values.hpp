#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// What each `CellType` accepts. A reader gives nothing if the value would lose anything on its way into the type.

namespace statsreduce {

constexpr std::int64_t kMicrosecondsPerSecond = 1'000'000;

inline std::optional<std::string_view> read_text_cell(std::string_view text) { return text; }

/// Not `0501` or `+5`: those are codes, whose spelling matters.
inline std::optional<std::int64_t> read_integer_cell(std::string_view text) {
  constexpr std::size_t most_digits = 19;
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  if (text.empty() || text.size() > most_digits) return std::nullopt;
  if (text.front() == '0' && text.size() > 1) return std::nullopt;
  std::uint64_t magnitude = 0;
  for (const char c : text) {
    const auto digit = static_cast<std::uint8_t>(c - '0');
    if (digit > 9) return std::nullopt;
    magnitude = 10 * magnitude + digit;
  }
  const std::uint64_t largest = std::uint64_t{INT64_MAX} + (is_negative ? 1 : 0);
  if (magnitude > largest) return std::nullopt;
  return static_cast<std::int64_t>(is_negative ? 0 - magnitude : magnitude);
}

/// Also `.5`, `1.` and `1E3`. Not a code, an integer that a double would round, or a number beyond a double's range.
std::optional<double> read_real_cell(std::string_view text);

/// `true` or `false`, in any letter case.
std::optional<bool> read_boolean_cell(std::string_view text);

/// Days since the epoch, of a date that has no time of day.
std::optional<std::int32_t> read_date_cell(std::string_view text);

/// Microseconds since the epoch. A date is its start.
std::optional<std::int64_t> read_timestamp_cell(std::string_view text);

}  // namespace statsreduce
