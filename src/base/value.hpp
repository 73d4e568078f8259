#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace statsreduce {

enum class ValueKind {
  blank,
  missing,       ///< `-`, `NA`, `N/A`, `null` or `NaN`, in any letter case.
  number,        ///< With optional sign, fraction and exponent.
  comma_number,  ///< A number if the comma is the decimal mark: `37,77`.
  date,          ///< Starts like `2024-06-24`.
  text,
};

struct Reading {
  ValueKind kind = ValueKind::text;
  double number = 0;
};

/// What a decoded and trimmed value is. The summary and the evaluator both go by this.
Reading read_value(std::string_view value);

/// `2024-06` of a date.
constexpr std::string_view month_of(std::string_view date) { return date.substr(0, 7); }

/// Seconds since the epoch, from ISO 8601 (UTC unless it has a zone) or from a number.
std::optional<double> read_time(std::string_view value);

/// ISO 8601 in UTC.
std::string format_time(double seconds);

/// A number as XPath turns it into text.
std::string format_number(double number);

}  // namespace statsreduce
