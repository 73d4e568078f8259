#pragma once

#include <string>

#include "base/number.hpp"
#include "statsreduce/query.hpp"

// The cells of an answer, to and from our own types.

namespace statsreduce {

inline Value exact_value(Number number) {
  Value value{Interval::exactly(number.real())};
  if (number.is_wide()) value.digits = number.text();
  return value;
}

inline Value exact_date(const std::string& date) { return {Interval::exactly({}), Value::Dates{date, date, date}}; }

/// An aggregate that is known to have no values.
inline Value exactly_nothing() { return {Interval::exactly({})}; }

inline Value exact_or_nothing(Number number) { return number.is_missing() ? exactly_nothing() : exact_value(number); }

/// Its estimate, or 0.
inline Number number_of(const Value& value) {
  return value.digits.empty() ? value.estimate.value_or(0) : Number::of_text(value.digits, value.estimate.value_or(0));
}

}  // namespace statsreduce
