#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "base/usual_times.hpp"

// What each `CellType` accepts. A reader gives nothing if the value would lose anything on its way into the type.
// The usual cases are inline, because to return an optional from a call costs about as much as to read a value.

namespace statsreduce {
namespace cell_values {

/// Up to 15 digits and these powers are exact as doubles, so one division rounds rightly.
constexpr std::array<double, 16> kPowersOfTen{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                              1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/// Takes the digits off the front of `text` and onto the end of `number`, which may wrap. Gives how many there were.
inline std::size_t take_digits(std::string_view& text, std::uint64_t& number) {
  std::size_t count = 0;
  for (; count < text.size() && is_digit(text[count]); ++count)
    number = 10 * number + static_cast<std::uint64_t>(text[count] - '0');
  text.remove_prefix(count);
  return count;
}

inline bool take_minus(std::string_view& text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  return is_negative;
}

inline bool has_leading_zero(std::string_view text) { return text.size() > 1 && text[0] == '0' && is_digit(text[1]); }

inline bool is_word(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, [](char c, char letter) { return (c | 0x20) == letter; });
}

std::optional<double> read_any_magnitude(std::string_view text);
std::optional<std::int32_t> read_any_date(std::string_view text);
std::optional<std::int64_t> read_any_timestamp(std::string_view text);

}  // namespace cell_values

inline std::optional<std::string_view> read_text_cell(std::string_view text) { return text; }

/// Not `0501` or `+5`: those are codes, whose spelling matters.
[[gnu::always_inline]] inline std::optional<std::int64_t> read_integer_cell(std::string_view text) {
  using namespace cell_values;
  constexpr std::size_t most_digits = 19;
  const bool is_negative = take_minus(text);
  if (text.empty() || text.size() > most_digits || has_leading_zero(text)) return std::nullopt;
  std::uint64_t magnitude = 0;
  take_digits(text, magnitude);
  const std::uint64_t largest = std::uint64_t{INT64_MAX} + (is_negative ? 1 : 0);
  if (!text.empty() || magnitude > largest) return std::nullopt;
  return static_cast<std::int64_t>(is_negative ? 0 - magnitude : magnitude);
}

/// Also `.5`, `1.` and `1E3`. Not a code, an integer that a double would round, or a number beyond a double's range.
[[gnu::always_inline]] inline std::optional<double> read_real_cell(std::string_view text) {
  using namespace cell_values;
  const double sign = take_minus(text) ? -1 : 1;
  std::string_view rest = text;
  std::uint64_t mantissa = 0;
  const std::size_t whole_digits = take_digits(rest, mantissa);
  if (rest.starts_with('.')) rest.remove_prefix(1);
  const std::size_t decimals = take_digits(rest, mantissa);
  const std::size_t digits = whole_digits + decimals;
  if (digits == 0 || has_leading_zero(text)) return std::nullopt;
  if (rest.empty() && digits < kPowersOfTen.size())
    return sign * static_cast<double>(mantissa) / kPowersOfTen[decimals];
  if (const auto magnitude = read_any_magnitude(text)) return sign * *magnitude;
  return std::nullopt;
}

/// `true` or `false`, in any letter case.
[[gnu::always_inline]] inline std::optional<bool> read_boolean_cell(std::string_view text) {
  if (cell_values::is_word(text, "true")) return true;
  if (cell_values::is_word(text, "false")) return false;
  return std::nullopt;
}

/// Days since the epoch, of a date that has no time of day.
[[gnu::always_inline]] inline std::optional<std::int32_t> read_date_cell(std::string_view text) {
  if (const auto days = usual_date(text)) return *days;
  return cell_values::read_any_date(text);
}

/// Microseconds since the epoch. A date is its start.
[[gnu::always_inline]] inline std::optional<std::int64_t> read_timestamp_cell(std::string_view text) {
  if (const auto microseconds = usual_timestamp(text)) return *microseconds;
  return cell_values::read_any_timestamp(text);
}

}  // namespace statsreduce
