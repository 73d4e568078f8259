#include "rows/csv_encoder.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "rows/cell_values.hpp"
#include "rows/csv_cell.hpp"
#include "rows/line_encoder.hpp"

namespace statsreduce {
namespace {

[[gnu::always_inline]] inline bool has_value(const ColumnView& column, std::size_t row, std::uint32_t item) {
  switch (column.type().cell) {
    case CellType::text: return column.value<read_text_cell>(row, item).has_value();
    case CellType::integer: return column.value<read_integer_cell>(row, item).has_value();
    case CellType::real: return column.value<read_real_cell>(row, item).has_value();
    case CellType::boolean: return column.value<read_boolean_cell>(row, item).has_value();
    case CellType::date: return column.value<read_date_cell>(row, item).has_value();
    case CellType::timestamp: return column.value<read_timestamp_cell>(row, item).has_value();
  }
  return false;
}

/// As it was written, once it is known to fit; empty for a null.
[[gnu::always_inline]] inline std::string_view checked_text(const ColumnView& column, std::size_t row,
                                                            std::uint32_t item) {
  return has_value(column, row, item) ? column.text(item) : std::string_view();
}

/// Whether no cell of that type needs quotes or the guard. A time may hold a comma, and `-1|2` is no number.
bool is_always_plain(ColumnType type) {
  if (type.is_list) return false;
  return type.cell == CellType::integer || type.cell == CellType::real || type.cell == CellType::boolean;
}

class CsvFormat {
 public:
  CsvFormat(std::size_t columns, bool verbatim) : verbatim_(verbatim), lists_(columns) {}

  void write_line(std::span<const ColumnView> columns, std::size_t row, ByteBuffer& out) {
    const std::size_t start = out.size();
    for (const ColumnView& column : columns) {
      const std::string_view cell = cell_of(column, row, lists_[static_cast<std::size_t>(&column - columns.data())]);
      char* end = out.room(csv_cell_room(cell.size()) + 1);
      if (is_always_plain(column.type())) {
        end = copy_text(cell, end);
      } else if (!cell.empty()) {
        end = write_csv_cell(cell, verbatim_, end);
      }
      *end++ = &column == &columns.back() ? '\n' : ',';
      out.keep_until(end);
    }
    if (columns.size() == 1) quote_if_blank(start, out);
  }

  [[nodiscard]] bool joined_bar() const {
    return std::ranges::any_of(lists_, [](const ListUse& use) { return use.has_bar && use.was_joined; });
  }

 private:
  /// Once a column joins values with a bar, a bar inside any of its values looks like a joint.
  struct ListUse {
    bool has_bar = false;
    bool was_joined = false;
  };

  [[gnu::always_inline]] std::string_view cell_of(const ColumnView& column, std::size_t row, ListUse& use) {
    const Slice items = column.items(row);
    if (items.empty()) return {};
    return column.type().is_list ? joined(column, row, items, use) : checked_text(column, row, items.begin);
  }

  [[gnu::noinline]] std::string_view joined(const ColumnView& column, std::size_t row, Slice items, ListUse& use) {
    if (items.size() > 1) use.was_joined = true;
    list_.clear();
    for (std::uint32_t item = items.begin; item < items.end; ++item) {
      if (item > items.begin) list_.append_byte('|');
      const std::string_view text = checked_text(column, row, item);
      if (text.find('|') != std::string_view::npos) use.has_bar = true;
      list_.append(text);
    }
    return list_.view();
  }

  /// Readers skip a line that is empty or has only spaces. The line is the end of `out`, from `start` on.
  static void quote_if_blank(std::size_t start, ByteBuffer& out) {
    const std::string_view line = out.view().substr(start);
    if (!trim(line).empty()) return;
    const std::size_t spaces = line.size() - 1;
    out.keep_until(line.data());
    out.append_byte('"');
    out.append_repeated(' ', spaces);
    out.append("\"\n");
  }

  bool verbatim_;
  std::vector<ListUse> lists_;
  ByteBuffer list_;
};

}  // namespace

std::unique_ptr<RowEncoder> make_csv_encoder(std::span<const NamedColumn> columns, bool verbatim) {
  return std::make_unique<LineEncoder<CsvFormat>>(columns, CsvFormat(columns.size(), verbatim));
}

std::string csv_header(std::span<const NamedColumn> columns, bool verbatim) {
  const std::vector<NamedColumn> of_text(columns.size());
  std::vector<std::string> titles(columns.size());
  std::vector<Cells> row(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    titles[i] = csv_title(columns[i].name, verbatim);
    row[i].values.add_row_of(titles[i]);
  }
  const std::unique_ptr<RowEncoder> encoder = make_csv_encoder(of_text, verbatim);
  encoder->add(row, 1);
  return encoder->take().bytes;
}

}  // namespace statsreduce
