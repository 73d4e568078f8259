#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rows/table_writer.hpp"

namespace statsreduce {

/// A row's items in one column. Nothing is an item that is marked as null.
using Items = std::vector<std::optional<std::string_view>>;

inline Cells cells_of(const std::vector<Items>& rows) {
  Cells cells;
  for (const Items& items : rows) {
    const std::uint32_t begin = cells.values.mark();
    for (const auto& item : items) {
      cells.values.items.push_back(item.value_or(""));
      cells.is_null.push_back(item ? 0 : 1);
    }
    cells.values.add_row_since(begin);
  }
  return cells;
}

/// The whole file of a table that is one chunk.
inline std::string file_of(const std::vector<NamedColumn>& columns, const std::vector<Cells>& cells, TableStyle style) {
  std::string bytes;
  TableFile file(columns, style, [&](std::string_view part) { bytes += part; });
  const std::unique_ptr<RowEncoder> encoder = make_encoder(columns, style);
  encoder->add(cells, cells.front().values.size());
  file.append(encoder->take());
  file.finish();
  return bytes;
}

}  // namespace statsreduce
