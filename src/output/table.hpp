#pragma once

#include <optional>
#include <string>
#include <vector>

#include "output/style.hpp"

namespace statsreduce {

struct Column {
  enum Kind {
    label,   ///< Left-aligned; shortened when the terminal is narrow.
    number,  ///< Right-aligned; never shortened.
    extra,   ///< Left-aligned; the first to go when the terminal is narrow.
  };
  std::string title;
  Kind kind = number;
  std::size_t least_width = 0;  ///< So that tables printed one after the other line up.
};

/// Text in columns. It makes every cell printable, and leaves out columns that are empty.
struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;

  [[nodiscard]] std::string render(const Style& style) const;
};

/// RFC 4180, for spreadsheets too: no text becomes a formula, and numbers stay numbers.
class Csv {
 public:
  explicit Csv(const Style& style) : style_(style) {}

  Csv& text(std::string_view cell);
  Csv& number(std::optional<double> cell);
  Csv& interval(const Interval& cells) { return number(cells.estimate).number(cells.low).number(cells.high); }
  void end_row();

  /// With a byte order mark if it is not ASCII, without which Excel would misread it.
  [[nodiscard]] std::string finish() const;
  /// Without, for rows that follow others.
  [[nodiscard]] std::string rows() const;

 private:
  Style style_;
  std::string text_;
};

}  // namespace statsreduce
