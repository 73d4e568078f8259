#pragma once

#include <cstddef>
#include <exception>
#include <string>
#include <string_view>

namespace statsreduce {

/// A value that its column cannot hold. The caller words the message: it knows where the row and the type came from.
struct Misfit : std::exception {
  Misfit(std::size_t its_column, std::size_t its_row, std::string_view text, bool is_second)
      : column(its_column), row(its_row), value(text), is_second_value(is_second) {}

  [[nodiscard]] const char* what() const noexcept override { return "a value does not fit its column"; }

  std::size_t column;
  std::size_t row;  ///< Within that call of `RowEncoder::add`.
  std::string value;
  bool is_second_value;  ///< In a column that is no list. Otherwise the value is not of the column's type.
};

}  // namespace statsreduce
