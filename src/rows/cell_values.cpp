#include "rows/cell_values.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <limits>

#include "base/number.hpp"
#include "base/text.hpp"
#include "base/time.hpp"

namespace statsreduce {
namespace {

/// Up to 15 digits and these powers are exact as doubles, so one division rounds rightly.
constexpr std::array<double, 16> kPowersOfTen{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                              1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/// Takes the digits off the front of `text` and onto the end of `number`, which may wrap. Gives how many there were.
std::size_t take_digits(std::string_view& text, std::uint64_t& number) {
  std::size_t count = 0;
  for (; count < text.size() && is_digit(text[count]); ++count)
    number = 10 * number + static_cast<std::uint64_t>(text[count] - '0');
  text.remove_prefix(count);
  return count;
}

/// Whether `text`, which reads as `number`, is written as an integer, but as another one.
bool is_rounded_integer(std::string_view text, double number) {
  if (number < kWideIntegers) return false;
  const std::size_t point = text.find('.');
  if (point != std::string_view::npos && text.find_first_not_of('0', point + 1) == std::string_view::npos)
    text = text.substr(0, point);
  if (!is_all_digits(text)) return false;
  std::array<char, std::numeric_limits<double>::max_exponent10 + 1> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed, 0).ptr;
  return text != std::string_view(digits.data(), end);
}

std::optional<double> read_magnitude(std::string_view text) {
  std::string_view rest = text;
  std::uint64_t mantissa = 0;
  const std::size_t whole_digits = take_digits(rest, mantissa);
  if (whole_digits > 1 && text.front() == '0') return std::nullopt;
  if (rest.starts_with('.')) rest.remove_prefix(1);
  const std::size_t decimals = take_digits(rest, mantissa);
  const std::size_t digits = whole_digits + decimals;
  if (digits == 0) return std::nullopt;
  if (rest.empty() && digits < kPowersOfTen.size()) return static_cast<double>(mantissa) / kPowersOfTen[decimals];

  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || is_rounded_integer(text, number)) return std::nullopt;
  return number;
}

bool is_word(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, [](char c, char letter) { return (c | 0x20) == letter; });
}

/// Whether a time has more decimals than an `Instant` holds, and not only zeros there.
bool is_finer_than_an_instant(std::string_view text) {
  constexpr std::size_t decimals_held = 18;
  constexpr std::size_t shortest = std::string_view("20240131T103000.").size() + decimals_held;
  if (text.size() <= shortest) return false;
  std::size_t digits_in_a_row = 0;
  for (const char c : text) {
    digits_in_a_row = is_digit(c) ? digits_in_a_row + 1 : 0;
    if (digits_in_a_row > decimals_held && c != '0') return true;
  }
  return false;
}

}  // namespace

std::optional<double> read_real_cell(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  const std::optional<double> magnitude = read_magnitude(text);
  if (!magnitude) return std::nullopt;
  return is_negative ? -*magnitude : *magnitude;
}

std::optional<bool> read_boolean_cell(std::string_view text) {
  if (is_word(text, "true")) return true;
  if (is_word(text, "false")) return false;
  return std::nullopt;
}

std::optional<std::int32_t> read_date_cell(std::string_view text) {
  const std::optional<WrittenTime> time = read_time(text);
  if (!time || time->precision != WrittenTime::Precision::day) return std::nullopt;
  // Not from the instant: `2024-01-31+02:00` starts on the 30th in UTC.
  const std::chrono::sys_days day = std::chrono::year(time->year) / time->month / time->day;
  return static_cast<std::int32_t>(day.time_since_epoch().count());
}

std::optional<std::int64_t> read_timestamp_cell(std::string_view text) {
  constexpr std::uint64_t microsecond = 1'000'000'000'000;
  const std::optional<WrittenTime> time = read_time(text);
  if (!time || time->instant.attoseconds % microsecond != 0 || is_finer_than_an_instant(text)) return std::nullopt;
  const auto fraction = static_cast<std::int64_t>(time->instant.attoseconds / microsecond);
  return time->instant.seconds * kMicrosecondsPerSecond + fraction;
}

}  // namespace statsreduce
