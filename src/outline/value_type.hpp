#pragma once

#include <cstdint>
#include <string_view>

#include "base/value.hpp"

namespace statsreduce {

/// What all of some values can be read as, with no loss. Sketches store these numbers. A type is within those to its
/// right:
///
///   none ─┬─ integer ─┬─ wide_integer ─┬─ text
///         │           └─ real ─────────┤
///         ├─ date ────── timestamp ────┤
///         └─ boolean ──────────────────┘
enum class ValueType : std::uint8_t {
  none = 0,          ///< Blank, or missing.
  integer = 1,       ///< Of 64 bits, with no `+` and no leading zero. A double holds it too.
  wide_integer = 2,  ///< The same, but a double would round it.
  real = 3,          ///< With a point or an exponent, and with no `+` and no leading zero.
  text = 4,          ///< Also for values of which nothing is known.
  boolean = 5,
  date = 6,
  timestamp = 7,  ///< No finer than a microsecond.
};

/// `value` is decoded and trimmed.
ValueType type_of_value(std::string_view value, const ParsedValue& parsed);

/// The narrowest type that holds both. The order of joining does not matter.
ValueType join(ValueType one, ValueType other);

}  // namespace statsreduce
