#pragma once

#include <string>
#include <string_view>

#include "base/number.hpp"

namespace statsreduce {

enum class ValueKind {
  blank,
  missing,       ///< `-`, `NA`, `N/A`, `null` or `NaN`, in any letter case. Where text is wanted, it is text.
  number,        ///< With optional sign, fraction and exponent.
  comma_number,  ///< A number if the comma is the decimal mark: `37,77`.
  date,          ///< Starts like `2024-06-24`.
  text,
};

struct ParsedValue {
  ValueKind kind = ValueKind::text;
  double number = 0;
};

/// What a decoded and trimmed value is. The summary and the evaluator both go by this.
ParsedValue parse_value(std::string_view value);

/// Whether a trimmed value is blank or `ValueKind::missing`: it stands for no number, and for no time.
bool is_absent(std::string_view value);

constexpr std::size_t kMonthLength = 7;
/// `2024-06` of a date.
constexpr std::string_view month_of(std::string_view date) { return date.substr(0, kMonthLength); }

/// The shortest text that reads back as the number.
inline std::string format_number(double number) { return Number(number).text(); }

}  // namespace statsreduce
