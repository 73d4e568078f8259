#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "statsreduce/render.hpp"

namespace statsreduce {

/// An interval's three numbers, with no more digits than its width supports. What does not exist is `-` or `?`.
struct Rounded {
  std::string estimate, low, high;
  bool exact;

  explicit Rounded(const Interval& interval, double scale = 1, std::string_view unit = "");
  explicit Rounded(const Value& value);

  /// `low to high`, or nothing if it is exact.
  [[nodiscard]] std::string range() const { return exact ? "" : low + " to " + high; }
  /// The estimate where no range stands beside it: `~12` unless it is exact.
  [[nodiscard]] std::string alone() const { return exact ? estimate : '~' + estimate; }
};

/// `95%`.
std::string percent(double fraction);

}  // namespace statsreduce
