#include "rows/jsonl_encoder.hpp"

#include "rows/cell_values.hpp"
#include "rows/json_values.hpp"
#include "rows/line_encoder.hpp"

namespace statsreduce {
namespace {

constexpr std::string_view kNull = "null";

[[gnu::always_inline]] inline char* write_item(const ColumnView& column, std::size_t row, std::uint32_t item,
                                               char* to) {
  const std::string_view text = column.text(item);
  switch (column.type().cell) {
    case CellType::text:
      if (column.value<read_text_cell>(row, item)) return write_json_text(text, to);
      break;
    case CellType::integer:
      if (column.value<read_integer_cell>(row, item)) return copy_text(text, to);
      break;
    case CellType::real:
      if (column.value<read_real_cell>(row, item)) return write_json_real(text, to);
      break;
    case CellType::boolean:
      if (const auto truth = column.value<read_boolean_cell>(row, item))
        return *truth ? copy_text("true", to) : copy_text("false", to);
      break;
    case CellType::date:
      if (const auto days = column.value<read_date_cell>(row, item)) return write_json_date(*days, to);
      break;
    case CellType::timestamp:
      if (const auto time = column.value<read_timestamp_cell>(row, item)) return write_json_timestamp(*time, to);
      break;
  }
  return copy_text(kNull, to);
}

void write_cell(const ColumnView& column, std::size_t row, ByteBuffer& out) {
  const Slice items = column.items(row);
  const bool is_list = column.type().is_list;
  if (is_list) out.append_byte('[');
  for (std::uint32_t item = items.begin; item < items.end; ++item) {
    if (item > items.begin) out.append_byte(',');
    char* to = out.room(json_value_room(column.text(item).size()));
    out.keep_until(write_item(column, row, item, to));
  }
  if (is_list) {
    out.append_byte(']');
  } else if (items.empty()) {
    out.append(kNull);
  }
}

class JsonLinesFormat {
 public:
  explicit JsonLinesFormat(std::span<const NamedColumn> columns) {
    for (const NamedColumn& column : columns) {
      ByteBuffer key;
      key.append_byte(keys_.empty() ? '{' : ',');
      key.keep_until(write_json_text(column.name, key.room(json_value_room(column.name.size()))));
      key.append_byte(':');
      keys_.emplace_back(key.view());
    }
  }

  void write_line(std::span<const ColumnView> columns, std::size_t row, ByteBuffer& out) const {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      out.append(keys_[i]);
      write_cell(columns[i], row, out);
    }
    out.append("}\n");
  }

  [[nodiscard]] static bool joined_bar() { return false; }

 private:
  std::vector<std::string> keys_;  ///< All that comes before each value, such as `,"name":`.
};

}  // namespace

std::unique_ptr<RowEncoder> make_jsonl_encoder(std::span<const NamedColumn> columns) {
  return std::make_unique<LineEncoder<JsonLinesFormat>>(columns, JsonLinesFormat(columns));
}

}  // namespace statsreduce
