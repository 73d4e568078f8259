#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "rows/columns.hpp"

namespace statsreduce {

/// One column of the rows that an encoder is given. For every format, it decides what is null and what is a `Misfit`.
class ColumnView {
 public:
  ColumnView(const Cells& cells, std::size_t index, ColumnType type);

  [[nodiscard]] ColumnType type() const { return type_; }

  /// The numbers of a row's items: at most one, unless the column is a list.
  [[nodiscard]] Slice items(std::size_t row) const {
    const Slice slice = rows_[row];
    if (!type_.is_list && slice.size() > 1) [[unlikely]]
      refuse_second_value(row);
    return slice;
  }

  /// How many rows from `row` on, and before `end`, have no items.
  [[nodiscard]] std::size_t empty_rows(std::size_t row, std::size_t end) const {
    std::size_t count = 0;
    while (row + count < end && rows_[row + count].empty()) ++count;
    return count;
  }

  [[nodiscard]] std::string_view text(std::uint32_t item) const { return items_[item]; }

  /// An item's value, by one of the readers of cell_values.hpp; nothing for a null.
  template <auto read>
  [[nodiscard, gnu::always_inline]] auto value(std::size_t row, std::uint32_t item) const -> decltype(read("")) {
    if (!is_null_.empty() && is_null_[item] != 0) return {};
    if (const auto found = read(items_[item])) [[likely]]
      return *found;
    refuse_unless_absent(row, item);
    return {};
  }

 private:
  [[noreturn]] void refuse_second_value(std::size_t row) const;
  void refuse_unless_absent(std::size_t row, std::uint32_t item) const;

  const Slice* rows_;
  const std::string_view* items_;
  std::span<const std::uint8_t> is_null_;
  std::size_t index_;
  ColumnType type_;
};

/// The types of a table's columns, with which to look at each batch of its rows.
class ColumnViews {
 public:
  explicit ColumnViews(std::span<const NamedColumn> columns);

  /// Valid until the next call.
  std::span<const ColumnView> of(std::span<const Cells> columns, std::size_t rows);

 private:
  std::vector<ColumnType> types_;
  std::vector<ColumnView> views_;
};

}  // namespace statsreduce
