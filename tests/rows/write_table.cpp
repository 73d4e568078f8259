// Reads a table as JSON from standard input, and writes it to standard output:
//
//   {"format": "csv", "verbatim": false, "batch_rows": 100, "chunk_rows": 1000,
//    "columns": [{"name": "a", "type": "integer", "is_list": true, "rows": [["1", null], []]}]}
//
// Two encoders take turns, and each chunk goes over the wire, as it does between ranks.

#include <array>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "base/wire.hpp"
#include "rows/table_writer.hpp"

namespace statsreduce {
namespace {

using Json = nlohmann::json;

const std::map<std::string, TableFormat> kFormats{
    {"csv", TableFormat::csv}, {"jsonl", TableFormat::jsonl}, {"parquet", TableFormat::parquet}};
const std::map<std::string, CellType> kTypes{{"text", CellType::text}, {"integer", CellType::integer},
                                             {"real", CellType::real}, {"boolean", CellType::boolean},
                                             {"date", CellType::date}, {"timestamp", CellType::timestamp}};

Cells cells_of(const Json& rows, std::size_t begin, std::size_t end) {
  Cells cells;
  for (std::size_t row = begin; row < end; ++row) {
    const std::uint32_t first = cells.values.mark();
    for (const Json& item : rows.at(row)) {
      cells.values.items.push_back(item.is_null() ? std::string_view() : item.get_ref<const std::string&>());
      cells.is_null.push_back(item.is_null() ? 1 : 0);
    }
    cells.values.add_row_since(first);
  }
  if (std::ranges::count(cells.is_null, 1) == 0) cells.is_null.clear();
  return cells;
}

Chunk over_the_wire(const Chunk& sent) {
  Chunk received;
  from_wire(to_wire(sent), received);
  return received;
}

void write_table(const Json& table) {
  const TableStyle style{kFormats.at(table.at("format")), table.at("verbatim")};
  std::vector<NamedColumn> columns;
  for (const Json& column : table.at("columns"))
    columns.push_back({column.at("name"), {kTypes.at(column.at("type")), column.at("is_list")}});
  const std::size_t rows = table.at("columns").at(0).at("rows").size();
  const std::size_t batch_rows = table.at("batch_rows");
  const std::size_t chunk_rows = table.at("chunk_rows");

  TableFile file(columns, style, [](std::string_view bytes) { std::cout << bytes; });
  std::array encoders{make_encoder(columns, style), make_encoder(columns, style)};
  std::size_t chunk_begin = 0;
  for (std::size_t begin = 0; begin < rows; begin += batch_rows) {
    const std::size_t end = std::min(rows, begin + batch_rows);
    std::vector<Cells> batch;
    for (const Json& column : table.at("columns")) batch.push_back(cells_of(column.at("rows"), begin, end));
    encoders[0]->add(batch, end - begin);
    if (encoders[0]->is_full() || end - chunk_begin >= chunk_rows) {
      file.append(over_the_wire(encoders[0]->take()));
      chunk_begin = end;
      std::swap(encoders[0], encoders[1]);
    }
  }
  file.append(over_the_wire(encoders[0]->take()));
  file.finish();
}

}  // namespace
}  // namespace statsreduce

int main() {
  std::ios::sync_with_stdio(false);
  statsreduce::write_table(nlohmann::json::parse(std::cin));
}
