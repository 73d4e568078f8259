#include "base/number.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace statsreduce {
namespace {

/// `exact` if both are integers and `rounded` may have lost digits. `exact` may decline.
template <class Exact>
Number calculated(Number one, Number other, double rounded, const Exact& exact) {
  const bool may_be_rounded = one.is_wide() || other.is_wide() || std::abs(rounded) >= kWideIntegers;
  constexpr double fits_128_bits = 0x1p120;
  if (!may_be_rounded || !(std::abs(rounded) < fits_128_bits)) return rounded;
  const std::optional<Int128> left = one.integer();
  const std::optional<Int128> right = other.integer();
  return left && right ? exact(*left, *right) : Number(rounded);
}

}  // namespace

Number Number::of_integer(Int128 integer) {
  Number number(static_cast<double>(integer));
  if (std::abs(number.real_) < kWideIntegers || std::abs(number.real_) > kWidest) return number;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"  // the rest has at most 53 bits
  number.rest_ = static_cast<std::int64_t>(integer - static_cast<Int128>(number.real_));
#pragma GCC diagnostic pop
  number.wide_ = 1;
  return number;
}

Number Number::of_long_text(std::string_view text, double rounded) {
  if (text.starts_with('+') || text.starts_with('-')) text.remove_prefix(1);
  // Most are ids of 64 bits, for which the slower arithmetic below is not needed.
  if (std::int64_t id = 0;
      rounded > 0 && rounded < 0x1p63 && std::from_chars(text.begin(), text.end(), id).ptr == text.end()) {
    Number number(rounded);
    number.rest_ = static_cast<std::int16_t>(id - static_cast<std::int64_t>(rounded));
    number.wide_ = 1;
    return number;
  }
  const std::size_t point = text.find('.');
  if (point != std::string_view::npos && text.find_first_not_of('0', point + 1) == std::string_view::npos)
    text = text.substr(0, point);
  if (std::abs(rounded) > kWidest || !std::ranges::all_of(text, is_digit)) return rounded;
  Int128 magnitude = 0;
  for (const char digit : text) magnitude = 10 * magnitude + (digit - '0');
  return of_integer(rounded < 0 ? -magnitude : magnitude);
}

std::string Number::text() const {
  const std::optional<Int128> whole = integer();
  return whole ? fmt::format("{}", *whole) : fmt::format("{}", real_);
}

Number operator+(Number one, Number other) {
  return calculated(one, other, one.real_ + other.real_,
                    [](Int128 left, Int128 right) { return Number::of_integer(left + right); });
}

Number operator*(Number one, Number other) {
  return calculated(one, other, one.real_ * other.real_,
                    [](Int128 left, Int128 right) { return Number::of_integer(left * right); });
}

Number operator/(Number one, Number other) {
  return calculated(one, other, one.real_ / other.real_, [](Int128 left, Int128 right) {
    const Number quotient = Number::of_integer(left / right);
    if (left % right == 0) return quotient;
    const double fraction = static_cast<double>(left % right) / static_cast<double>(right);
    return Number(quotient.real_ + (static_cast<double>(quotient.rest()) + fraction));
  });
}

Number floor_of_quotient(Number dividend, Number divisor) {
  const std::optional<Int128> top = dividend.integer();
  const std::optional<Int128> bottom = divisor.integer();
  if (!top || !bottom || *bottom == 0) return std::floor((dividend / divisor).real());
  const bool was_rounded_up = *top % *bottom != 0 && (*top < 0) != (*bottom < 0);
  return Number::of_integer(*top / *bottom - (was_rounded_up ? 1 : 0));
}

Number operator%(Number one, Number other) {
  return calculated(one, other, std::fmod(one.real_, other.real_),
                    [](Int128 left, Int128 right) { return Number::of_integer(left % right); });
}

}  // namespace statsreduce
