#include "rows/json_values.hpp"

#include <chrono>

#include "rows/plain_copy.hpp"

namespace statsreduce {
namespace {

struct NeedsEscape {
  static auto test(auto c) { return (c == '"') | (c == '\\') | (c < 0x20); }
};

struct NotADigit {
  static auto test(auto c) { return (c < '0') | (c > '9'); }
};

char* write_escape(char c, char* to) {
  constexpr std::string_view hex_digits = "0123456789abcdef";
  *to++ = '\\';
  switch (c) {
    case '"':
    case '\\': *to++ = c; break;
    case '\n': *to++ = 'n'; break;
    case '\r': *to++ = 'r'; break;
    case '\t': *to++ = 't'; break;
    default:
      to = copy_text("u00", to);
      *to++ = hex_digits[static_cast<std::size_t>(c) / 16];
      *to++ = hex_digits[static_cast<std::size_t>(c) % 16];
  }
  return to;
}

/// Moves the digits at the front of `text` to `to`, or writes a zero if there are none.
char* move_digits(std::string_view& text, char* to) {
  const std::size_t digits = copy_plain_start<NotADigit>(text, to);
  text.remove_prefix(digits);
  if (digits == 0) *to++ = '0';
  return to + digits;
}

template <int digits>
char* write_padded(std::int64_t number, char* to) {
  auto rest = static_cast<std::uint32_t>(number);
#pragma GCC unroll 6
  for (int i = digits - 1; i >= 0; --i) {
    to[i] = static_cast<char>('0' + rest % 10);
    rest /= 10;
  }
  return to + digits;
}

/// A zone can move a time out of the years 0 to 9999. ISO 8601 then has a sign and more digits.
char* write_year(int year, char* to) {
  if (year >= 0 && year <= 9999) return write_padded<4>(year, to);
  *to++ = year < 0 ? '-' : '+';
  return write_padded<6>(std::abs(year), to);
}

char* write_day(std::chrono::sys_days day, char* to) {
  const std::chrono::year_month_day date(day);
  to = write_year(static_cast<int>(date.year()), to);
  *to++ = '-';
  to = write_padded<2>(static_cast<unsigned>(date.month()), to);
  *to++ = '-';
  return write_padded<2>(static_cast<unsigned>(date.day()), to);
}

char* write_decimals(std::int64_t microseconds, char* to) {
  if (microseconds == 0) return to;
  *to++ = '.';
  return microseconds % 1000 == 0 ? write_padded<3>(microseconds / 1000, to) : write_padded<6>(microseconds, to);
}

}  // namespace

char* write_json_text(std::string_view text, char* to) {
  *to++ = '"';
  to = copy_escaped<NeedsEscape>(text, to, write_escape);
  *to++ = '"';
  return to;
}

char* write_json_real(std::string_view text, char* to) {
  if (text.starts_with('-')) {
    *to++ = '-';
    text.remove_prefix(1);
  }
  to = move_digits(text, to);
  if (text.empty() || text.starts_with('.')) {
    if (!text.empty()) text.remove_prefix(1);
    *to++ = '.';
    to = move_digits(text, to);
  }
  return copy_text(text, to);  // the exponent
}

char* write_json_date(std::int32_t days, char* to) {
  *to++ = '"';
  to = write_day(std::chrono::sys_days(std::chrono::days(days)), to);
  *to++ = '"';
  return to;
}

char* write_json_timestamp(std::int64_t microseconds, char* to) {
  const std::chrono::sys_time<std::chrono::microseconds> time{std::chrono::microseconds(microseconds)};
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::hh_mm_ss clock(time - day);
  *to++ = '"';
  to = write_day(day, to);
  *to++ = 'T';
  to = write_padded<2>(clock.hours().count(), to);
  *to++ = ':';
  to = write_padded<2>(clock.minutes().count(), to);
  *to++ = ':';
  to = write_padded<2>(clock.seconds().count(), to);
  to = write_decimals(clock.subseconds().count(), to);
  *to++ = 'Z';
  *to++ = '"';
  return to;
}

}  // namespace statsreduce
