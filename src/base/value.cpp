#include "base/value.hpp"

#include <charconv>
#include <optional>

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

}  // namespace

ParsedValue parse_value(std::string_view value) {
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

bool is_absent(std::string_view value) { return value.empty() || is_missing(value); }

}  // namespace statsreduce
