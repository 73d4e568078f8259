#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "statsreduce/query.hpp"

namespace statsreduce {

enum class Format { table, json, csv };

/// How results are shown.
struct Style {
  Format format = Format::table;
  std::size_t width = 0;  ///< Of the terminal; 0 if there is none.
  bool terminal = false;
  bool colour = false;

  [[nodiscard]] std::string bold(const std::string& text) const { return colour ? "\x1B[1m" + text + "\x1B[0m" : text; }
  [[nodiscard]] std::string dim(const std::string& text) const { return colour ? "\x1B[2m" + text + "\x1B[0m" : text; }

  /// Prose, broken at the terminal's width, with a line end.
  [[nodiscard]] std::string paragraph(std::string_view text) const;
};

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

/// A bar that fills `fraction` of `width` columns.
std::string bar(double fraction, std::size_t width);

}  // namespace statsreduce
