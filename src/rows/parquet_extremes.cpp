#include "rows/parquet_extremes.hpp"

#include <utf8proc.h>

#include "base/text.hpp"

namespace statsreduce {
namespace {

/// Takes the last character off `text`, and gives its code point.
std::int32_t take_last_character(std::string_view& text) {
  const std::string_view before = leading_bytes(text, text.size() - 1);
  const std::string_view last = text.substr(before.size());
  text = before;
  utf8proc_int32_t code_point = 0;
  utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(last.data()), std::ssize(last), &code_point);
  return code_point;
}

/// A text that comes after all that have this start: its last character that has a successor becomes that.
Extreme after_all_with(std::string_view start) {
  while (!start.empty()) {
    const std::int32_t successor = take_last_character(start) + 1;
    if (!utf8proc_codepoint_valid(successor)) continue;
    std::string bound(start);
    append_character(bound, static_cast<std::uint32_t>(successor));
    return {.bytes = bound, .is_known = true, .is_exact = false};
  }
  return {};
}

}  // namespace

void ColumnExtremes<std::string_view>::compare(std::string_view start) {
  if (!has_values_ || start < least_) {
    least_ = start;
    first_of_least_ = start.empty() ? 0 : first_byte(start);
  }
  if (start > greatest_) {
    greatest_ = start;
    first_of_greatest_ = first_byte(start);
  }
  has_values_ = true;
}

Extreme ColumnExtremes<std::string_view>::least() const {
  return {
      .bytes = std::string(leading_bytes(least_, kLongest)), .is_known = true, .is_exact = least_.size() <= kLongest};
}

Extreme ColumnExtremes<std::string_view>::greatest() const {
  if (greatest_.size() <= kLongest) return {.bytes = greatest_, .is_known = true};
  return after_all_with(leading_bytes(greatest_, kLongest));
}

}  // namespace statsreduce
