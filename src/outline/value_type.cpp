#include "outline/value_type.hpp"

#include <charconv>

#include "base/text.hpp"
#include "base/time.hpp"

namespace statsreduce {
namespace {

ValueType type_of_long_integer(std::string_view value, double rounded) {
  std::int64_t integer = 0;
  if (std::from_chars(value.begin(), value.end(), integer).ec != std::errc()) return ValueType::text;
  return static_cast<Int128>(rounded) == integer ? ValueType::integer : ValueType::wide_integer;
}

ValueType type_of_number(std::string_view value, double number) {
  const std::string_view digits = value.substr(value.starts_with('-') ? 1 : 0);
  const bool is_padded = digits.size() > 1 && digits[0] == '0' && is_digit(digits[1]);
  if (is_padded || digits.starts_with('+')) return ValueType::text;
  // No integer is written as -0, but a rounded fraction may be.
  if (!std::ranges::all_of(digits, is_digit) || value == "-0") return ValueType::real;
  return std::abs(number) < kWideIntegers ? ValueType::integer : type_of_long_integer(value, number);
}

ValueType type_of_time(std::string_view value) {
  constexpr std::uint64_t attoseconds_per_microsecond = 1'000'000'000'000;
  const std::optional<WrittenTime> time = read_time(value);
  if (!time || time->instant.attoseconds % attoseconds_per_microsecond != 0) return ValueType::text;
  return time->precision == WrittenTime::Precision::day ? ValueType::date : ValueType::timestamp;
}

bool is_boolean(std::string_view value) {
  if (value.size() != 4 && value.size() != 5) return false;
  const std::string lower = ascii_lower(value);
  return lower == "true" || lower == "false";
}

bool is_within(ValueType narrow, ValueType wide) {
  using enum ValueType;
  if (narrow == none || narrow == wide) return true;
  if (narrow == integer) return wide == wide_integer || wide == real;
  return narrow == date && wide == timestamp;
}

}  // namespace

ValueType type_of_value(std::string_view value, const ParsedValue& parsed) {
  switch (parsed.kind) {
    case ValueKind::blank:
    case ValueKind::missing: return ValueType::none;
    case ValueKind::number: return type_of_number(value, parsed.number);
    case ValueKind::comma_number: return ValueType::text;
    default: return is_boolean(value) ? ValueType::boolean : type_of_time(value);
  }
}

ValueType join(ValueType one, ValueType other) {
  if (is_within(other, one)) return one;
  return is_within(one, other) ? other : ValueType::text;
}

}  // namespace statsreduce
