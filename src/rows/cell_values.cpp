#include "rows/cell_values.hpp"

#include <array>
#include <charconv>
#include <chrono>
#include <limits>

#include "base/number.hpp"
#include "base/text.hpp"
#include "base/time.hpp"

namespace statsreduce {
namespace {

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

namespace cell_values {

std::optional<double> read_any_magnitude(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || is_rounded_integer(text, number)) return std::nullopt;
  return number;
}

std::optional<std::int32_t> read_any_date(std::string_view text) {
  const std::optional<WrittenTime> time = read_time(text);
  if (!time || time->precision != WrittenTime::Precision::day) return std::nullopt;
  // Not from the instant: `2024-01-31+02:00` starts on the 30th in UTC.
  const std::chrono::sys_days day = std::chrono::year(time->year) / time->month / time->day;
  return static_cast<std::int32_t>(day.time_since_epoch().count());
}

std::optional<std::int64_t> read_any_timestamp(std::string_view text) {
  constexpr std::uint64_t attoseconds_per_microsecond = 1'000'000'000'000;
  const std::optional<WrittenTime> time = read_time(text);
  if (!time || time->instant.attoseconds % attoseconds_per_microsecond != 0 || is_finer_than_an_instant(text))
    return std::nullopt;
  const auto fraction = static_cast<std::int64_t>(time->instant.attoseconds / attoseconds_per_microsecond);
  return time->instant.seconds * kMicrosecondsPerSecond + fraction;
}

}  // namespace cell_values
}  // namespace statsreduce
