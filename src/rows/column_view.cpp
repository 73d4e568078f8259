#include "rows/column_view.hpp"

#include "base/invariant.hpp"
#include "base/value.hpp"
#include "rows/misfit.hpp"

namespace statsreduce {

ColumnView::ColumnView(const Cells& cells, std::size_t index, ColumnType type)
    : rows_(cells.values.rows.data()),
      items_(cells.values.items.data()),
      is_null_(cells.is_null),
      index_(index),
      type_(type) {
  invariant(is_null_.empty() || is_null_.size() == cells.values.items.size(), "nulls are marked for all items or none");
}

void ColumnView::refuse_second_value(std::size_t row) const {
  throw Misfit(index_, row, items_[rows_[row].begin + 1], /*is_second=*/true);
}

void ColumnView::refuse_unless_absent(std::size_t row, std::uint32_t item) const {
  if (!is_absent(items_[item])) throw Misfit(index_, row, items_[item], /*is_second=*/false);
}

ColumnViews::ColumnViews(std::span<const NamedColumn> columns) {
  invariant(!columns.empty(), "a table has a column");
  for (const NamedColumn& column : columns) types_.push_back(column.type);
}

std::span<const ColumnView> ColumnViews::of(std::span<const Cells> columns, std::size_t rows) {
  invariant(columns.size() == types_.size(), "rows have the columns of their table");
  views_.clear();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    invariant(columns[i].values.size() >= rows, "each column has every row");
    views_.emplace_back(columns[i], i, types_[i]);
  }
  return views_;
}

}  // namespace statsreduce
