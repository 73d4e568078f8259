#include "xpath/conversion.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "base/value.hpp"
#include "xpath/advice.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kLongestExample = 128;

/// A date, or a month. A year alone is a number.
std::optional<WrittenTime> read_date_or_month(std::string_view text) {
  return is_all_digits(text) ? read_time(text) : read_time_or_part(text);
}

/// `1234.5` of `1,234.5`, if the marks stand where they can: before the last three digits, and then every three or, as
/// in India, every two.
std::optional<std::string> without_thousands(std::string_view text, std::string_view mark) {
  const std::size_t sign = text.starts_with('+') || text.starts_with('-') ? 1 : 0;
  std::string plain(text.substr(0, sign));
  text.remove_prefix(sign);
  if (text.starts_with('0')) return std::nullopt;
  for (bool first = true;; first = false) {
    const auto digits = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
    plain += text.substr(0, digits);
    text.remove_prefix(digits);
    const bool last = !text.starts_with(mark);
    if (last && (digits != 3 || text.find(mark) != std::string_view::npos)) return std::nullopt;
    if (last) return plain + std::string(text);
    if (digits > 3 || digits < (first ? 1 : 2)) return std::nullopt;
    text.remove_prefix(mark.size());
  }
}

void keep_least(std::string& example, std::string_view value) {
  value = leading_bytes(value, kLongestExample);
  if (!value.empty() && (example.empty() || value < example)) example = value;
}

}  // namespace

void NumberRule::check() const {
  if (thousands.empty()) return;
  if (count_characters(thousands) != 1 || thousands.find_first_of("0123456789+-eE") != std::string::npos)
    fail(Fault::usage, "--thousands takes the one character between groups of digits, not {}", quote(thousands));
  if (thousands == "," && decimal_comma) fail(Fault::usage, "--thousands , cannot go with --decimal-comma");
  if (thousands == "." && !decimal_comma) fail(Fault::usage, "--thousands . needs --decimal-comma");
}

std::optional<Number> NumberRule::read(std::string_view text) const {
  std::optional<std::string> plain;
  if (!thousands.empty() && text.find(thousands) != std::string_view::npos) {
    plain = without_thousands(text, thousands);
    if (!plain) return std::nullopt;
    text = *plain;
  }
  const ParsedValue parsed = parse_value(text);
  const bool is_number = parsed.kind == ValueKind::number || (parsed.kind == ValueKind::comma_number && decimal_comma);
  return is_number ? std::optional(Number::of_text(text, parsed.number)) : std::nullopt;
}

std::optional<Number> read_seconds(std::string_view value, const NumberRule& rule) {
  if (const std::optional<WrittenTime> time = read_date_or_month(value)) return time->instant.as_seconds();
  // Eight digits are a date in some order far more often than they are a second of the early 1970s.
  return value.size() == 8 && is_all_digits(value) ? std::nullopt : rule.read(value);
}

bool sorts_as_date(std::string_view value) {
  const ValueKind kind = parse_value(value).kind;
  return kind == ValueKind::date || (kind == ValueKind::text && read_date_or_month(value));
}

bool is_same_value(std::string_view value, std::string_view other, bool other_is_literal) {
  if (value == other) return true;
  if (value.size() < std::string_view("2015-03").size()) return false;
  const std::optional<WrittenTime> one = other_is_literal ? read_date_or_month(value) : read_time(value);
  if (!one || (is_all_digits(value) && is_all_digits(other))) return false;
  const std::optional<WrittenTime> another = other_is_literal ? read_time_or_part(other) : read_time(other);
  if (!another) return false;
  // A month is within a year, but it is not one of its own days. `one` is never a year alone.
  const bool is_coarser = one->is_part() && !another->is_part();
  return !is_coarser && std::is_eq(compare_times(*one, *another));
}

bool is_readable(Wanted wanted, std::string_view value, const NumberRule& rule) {
  if (is_absent(value)) return true;
  switch (wanted) {
    case Wanted::number: return rule.read(value).has_value();
    case Wanted::seconds: return read_seconds(value, rule).has_value();
    case Wanted::time: return read_time_or_part(value).has_value();
    case Wanted::equal_to_time: return value.size() <= 4 || read_time_or_part(value) || !looks_like_a_date(value);
    case Wanted::comparable: return rule.read(value) || read_time_or_part(value);
    case Wanted::extreme: return rule.read(value) || sorts_as_date(value);
    case Wanted::text:
    case Wanted::text_as_written:
    case Wanted::length: break;
  }
  return true;
}

void refuse_too_large(std::string_view what) {
  fail(Fault::usage, "{} is too large: a number must be below 1.8e308", what);
}

Number value_or_refuse(const ExactSum& sum, std::string_view what) {
  const Number value = sum.value();
  if (std::isinf(value.real())) refuse_too_large(what);
  return value;
}

void Conversions::add_skipped(std::string_view value, double weight) {
  skipped += weight;
  keep_least(skipped_example, value);
  if ((rescuable_example.empty() || value < rescuable_example) && could_be_read(value))
    keep_least(rescuable_example, value);
}

void Conversions::merge(const Conversions& other) {
  read += other.read;
  add_skipped(other.skipped_example, other.skipped);
  keep_least(rescuable_example, other.rescuable_example);
  keep_least(grouped_example, other.grouped_example);
  has_point_fraction |= other.has_point_fraction;
}

Conversions& Converter::conversions_of(std::string_view where) {
  const auto found = log->find(where);
  return found != log->end() ? found->second : (*log)[std::string(where)];
}

bool Converter::accept(std::string_view value, std::string_view where) {
  if (!is_logging() || weight == 0) return true;
  Conversions& conversions = conversions_of(where);
  conversions.read += weight;
  if (rule_.decimal_comma && rule_.thousands.empty() && value.find('.') != std::string_view::npos) {
    if (without_thousands(value, ".")) {
      keep_least(conversions.grouped_example, value);
    } else {
      conversions.has_point_fraction = true;
    }
  }
  return true;
}

void Converter::skip(std::string_view value, std::string_view where) {
  if (log != nullptr && weight > 0) conversions_of(where).add_skipped(value, weight);
}

bool Converter::reject(Wanted wanted, std::string_view value, std::string_view where) {
  if (is_absent(value)) return false;
  if (!rule_.skip_non_numeric) refuse_value(wanted, value, where);
  skip(value, where);
  return false;
}

Number Converter::seconds(std::string_view value, std::string_view where) {
  return judged(read_seconds(value, rule_), Wanted::seconds, value, where);
}

Number Converter::judged(std::optional<Number> read, Wanted wanted, std::string_view value, std::string_view where) {
  if (!read) {
    reject(wanted, value, where);
    return Number::missing();
  }
  accept(value, where);
  return *read;
}

}  // namespace statsreduce
