#include "base/value.hpp"

#include <fmt/core.h>

#include <charconv>
#include <chrono>
#include <cmath>

#include "base/text.hpp"

namespace statsreduce {
namespace {

std::optional<double> read_number(std::string_view text) {
  const bool has_sign = text.front() == '+' || text.front() == '-';
  const std::string_view digits = text.substr(has_sign ? 1 : 0);
  if (digits.empty() || !(is_digit(digits.front()) || digits.front() == '.')) return std::nullopt;
  double number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return text.front() == '-' ? 0 - number : number;  // 0 - 0 is +0, so "-0" cannot make a range depend on order
}

bool is_date(std::string_view text) {
  constexpr std::string_view shape = "0000-00-00";
  return text.size() >= shape.size() && std::equal(shape.begin(), shape.end(), text.begin(), [](char want, char c) {
           return want == '-' ? c == '-' : is_digit(c);
         });
}

bool is_missing(std::string_view text) {
  if (text.size() > 4) return false;
  const std::string lower = ascii_lower(text);
  return lower == "-" || lower == "na" || lower == "n/a" || lower == "null" || lower == "nan";
}

/// Takes fields off the front of an ISO 8601 time.
class TimeText {
 public:
  explicit TimeText(std::string_view text) : rest_(text) {}

  bool skip(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  int field(std::size_t digits, int most) {
    int value = 0;
    for (std::size_t i = 0; i < digits; ++i) {
      valid_ = valid_ && at_digit();
      if (valid_) value = value * 10 + take_digit();
    }
    valid_ = valid_ && value <= most;
    return value;
  }

  double fraction() {
    if (!skip('.') && !skip(',')) return 0;
    valid_ = valid_ && at_digit();
    double value = 0;
    double place = 1;
    while (at_digit()) value += take_digit() * (place /= 10);
    return value;
  }

  /// Hours and optional minutes, in seconds.
  int hours_and_minutes() {
    const int hours = field(2, 24);
    return hours * 3600 + (skip(':') || at_digit() ? field(2, 59) * 60 : 0);
  }

  [[nodiscard]] bool at_digit() const { return !rest_.empty() && is_digit(rest_.front()); }
  [[nodiscard]] bool complete() const { return valid_ && rest_.empty(); }

 private:
  int take_digit() {
    const int digit = rest_.front() - '0';
    rest_.remove_prefix(1);
    return digit;
  }

  std::string_view rest_;
  bool valid_ = true;
};

}  // namespace

Reading read_value(std::string_view value) {
  if (value.empty()) return {ValueKind::blank};
  if (is_date(value)) return {ValueKind::date};
  if (const auto number = read_number(value)) return {ValueKind::number, *number};
  if (is_missing(value)) return {ValueKind::missing};
  const std::size_t comma = value.find_first_not_of("+-0123456789");
  if (comma != std::string_view::npos && value[comma] == ',') {
    std::string with_point(value);
    with_point[comma] = '.';
    if (const auto number = read_number(with_point)) return {ValueKind::comma_number, *number};
  }
  return {ValueKind::text};
}

std::optional<double> read_time(std::string_view value) {
  if (const Reading reading = read_value(value); reading.kind == ValueKind::number) return reading.number;
  TimeText text(value);
  const std::chrono::year year(text.field(4, 9999));
  text.skip('-');
  const std::chrono::month month(static_cast<unsigned>(text.field(2, 12)));
  text.skip('-');
  const auto date = year / month / text.field(2, 31);
  double seconds = 0;
  if (text.skip('T') || text.skip('t') || text.skip(' ')) {
    seconds = text.hours_and_minutes();
    if (text.skip(':') || text.at_digit()) {
      seconds += text.field(2, 60);
      seconds += text.fraction();
    }
    text.skip(' ');
  }
  if (text.skip('+')) {
    seconds -= text.hours_and_minutes();
  } else if (text.skip('-')) {
    seconds += text.hours_and_minutes();
  } else if (!text.skip('Z')) {
    text.skip('z');
  }
  if (!text.complete() || !date.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) * 86400 + seconds;
}

std::string format_time(double seconds) {
  if (!(std::abs(seconds) < 2.5e11)) return format_number(seconds);  // beyond the year 9999
  const std::chrono::sys_time<std::chrono::milliseconds> time(std::chrono::milliseconds(std::llround(seconds * 1000)));
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  const auto millis = clock.subseconds().count();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(),
                     millis == 0 ? "" : fmt::format(".{:03}", millis));
}

std::string format_number(double number) {
  if (number == std::floor(number) && std::abs(number) < 0x1p53) return fmt::format("{:.0f}", number + 0.0);
  return fmt::format("{:.15g}", number);
}

}  // namespace statsreduce
