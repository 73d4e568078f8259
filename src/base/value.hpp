#pragma once

#include <array>
#include <optional>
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

/// A shortcut for most numbers: up to 15 digits, with or without a point between them. Both sides of its one division
/// are exact, so it rounds as the full reading does.
[[gnu::always_inline]] inline std::optional<double> usual_number(std::string_view text) {
  static constexpr std::array powers{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13};
  if (text.empty() || text.size() > 15) return std::nullopt;
  std::int64_t digits = 0;
  std::size_t places = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (const auto digit = static_cast<unsigned char>(text[i] - '0'); digit <= 9) {
      digits = 10 * digits + digit;
    } else if (text[i] == '.' && places == 0 && i > 0 && i + 1 < text.size()) {
      places = text.size() - 1 - i;
    } else {
      return std::nullopt;
    }
  }
  return places == 0 ? static_cast<double>(digits) : static_cast<double>(digits) / powers[places];
}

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
