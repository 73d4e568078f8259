#include "rows/parquet_footer.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/invariant.hpp"
#include "base/portable.hpp"
#include "rows/parquet_facts.hpp"
#include "rows/thrift.hpp"

namespace statsreduce {
namespace {

enum class PhysicalType { boolean = 0, int32 = 1, int64 = 2, real = 5, bytes = 6 };
enum class Repetition { optional = 1, repeated = 2 };
/// What older readers know in the place of a logical type.
enum class ConvertedType { text = 0, list = 3, date = 6, microseconds = 10 };
enum class Codec { zstd = 6 };

/// The ids of fields, in the structs that have many.
namespace element {
enum Id { type = 1, repetition = 3, name = 4, children = 5, converted_type = 6, logical_type = 10 };
}
namespace logical {
enum Id { text = 1, list = 3, date = 6, timestamp = 8 };
}
namespace statistics {
enum Id { nulls = 3, greatest = 5, least = 6, is_greatest_exact = 7, is_least_exact = 8 };
}
namespace column_data {
enum Id {
  type = 1,
  encodings = 2,
  path = 3,
  codec = 4,
  entries = 5,
  raw_size = 6,
  stored_size = 7,
  data_offset = 9,
  dictionary_offset = 11,
  statistics = 12
};
}
namespace row_group {
enum Id { columns = 1, raw_size = 2, rows = 3, offset = 5, stored_size = 6 };
}
namespace file {
enum Id { version = 1, schema = 2, rows = 3, row_groups = 4, writer = 6, column_orders = 7 };
}

/// A list is three levels of the schema: the column, and below it these two.
constexpr std::string_view kListName = "list";
constexpr std::string_view kItemName = "element";

PhysicalType physical_type(CellType type) {
  switch (type) {
    case CellType::integer:
    case CellType::timestamp: return PhysicalType::int64;
    case CellType::real: return PhysicalType::real;
    case CellType::boolean: return PhysicalType::boolean;
    case CellType::date: return PhysicalType::int32;
    case CellType::text: break;
  }
  return PhysicalType::bytes;
}

void annotate(ThriftStruct& node, ConvertedType converted, int logical_id) {
  node.enumerator(element::converted_type, converted);
  node.structure(element::logical_type, [&](ThriftStruct& type) { type.empty_structure(logical_id); });
}

void annotate_timestamp(ThriftStruct& node) {
  constexpr int is_utc = 1;
  constexpr int unit = 2;
  constexpr int microseconds = 2;
  node.enumerator(element::converted_type, ConvertedType::microseconds);
  node.structure(element::logical_type, [&](ThriftStruct& type) {
    type.structure(logical::timestamp, [&](ThriftStruct& timestamp) {
      timestamp.boolean(is_utc, true);
      timestamp.structure(unit, [&](ThriftStruct& units) { units.empty_structure(microseconds); });
    });
  });
}

void write_leaf(ThriftStruct& schema, std::string_view name, CellType type) {
  schema.structure_item([&](ThriftStruct& node) {
    node.enumerator(element::type, physical_type(type));
    node.enumerator(element::repetition, Repetition::optional);
    node.binary(element::name, name);
    if (type == CellType::text) annotate(node, ConvertedType::text, logical::text);
    if (type == CellType::date) annotate(node, ConvertedType::date, logical::date);
    if (type == CellType::timestamp) annotate_timestamp(node);
  });
}

void write_list(ThriftStruct& schema, const NamedColumn& column) {
  schema.structure_item([&](ThriftStruct& node) {
    node.enumerator(element::repetition, Repetition::optional);
    node.binary(element::name, column.name);
    node.i32(element::children, 1);
    annotate(node, ConvertedType::list, logical::list);
  });
  schema.structure_item([&](ThriftStruct& node) {
    node.enumerator(element::repetition, Repetition::repeated);
    node.binary(element::name, kListName);
    node.i32(element::children, 1);
  });
  write_leaf(schema, kItemName, column.type.cell);
}

/// The nodes of the schema's tree, each before its children.
void write_schema(ThriftStruct& footer, std::span<const NamedColumn> columns) {
  const auto lists = std::ranges::count_if(columns, [](const NamedColumn& column) { return column.type.is_list; });
  footer.list(file::schema, ThriftType::structure, 1 + columns.size() + 2 * static_cast<std::size_t>(lists));
  footer.structure_item([&](ThriftStruct& root) {
    root.binary(element::name, "schema");
    root.i32(element::children, std::ssize(columns));
  });
  for (const NamedColumn& column : columns) {
    if (column.type.is_list) {
      write_list(footer, column);
    } else {
      write_leaf(footer, column.name, column.type.cell);
    }
  }
}

/// Without these, readers would not trust the extremes.
void write_column_orders(ThriftStruct& footer, std::size_t columns) {
  constexpr int order_of_the_type = 1;
  footer.list(file::column_orders, ThriftType::structure, columns);
  for (std::size_t i = 0; i < columns; ++i)
    footer.structure_item([&](ThriftStruct& order) { order.empty_structure(order_of_the_type); });
}

void write_statistics(ThriftStruct& out, const ColumnFacts& facts) {
  out.i64(statistics::nulls, facts.entries - facts.values);
  if (!facts.least.is_known || !facts.greatest.is_known) return;
  out.binary(statistics::greatest, facts.greatest.bytes);
  out.binary(statistics::least, facts.least.bytes);
  out.boolean(statistics::is_greatest_exact, facts.greatest.is_exact);
  out.boolean(statistics::is_least_exact, facts.least.is_exact);
}

void write_column_data(ThriftStruct& out, const NamedColumn& column, const ColumnFacts& facts, std::uint64_t offset) {
  const bool has_dictionary = facts.dictionary_size > 0;
  out.enumerator(column_data::type, physical_type(column.type.cell));
  out.list(column_data::encodings, ThriftType::i32, has_dictionary ? 3 : 2);
  out.i32_item(static_cast<int>(ParquetEncoding::plain));
  out.i32_item(static_cast<int>(ParquetEncoding::run_length));
  if (has_dictionary) out.i32_item(static_cast<int>(ParquetEncoding::dictionary));
  out.list(column_data::path, ThriftType::binary, column.type.is_list ? 3 : 1);
  out.binary_item(column.name);
  if (column.type.is_list) {
    out.binary_item(kListName);
    out.binary_item(kItemName);
  }
  out.enumerator(column_data::codec, Codec::zstd);
  out.i64(column_data::entries, facts.entries);
  out.i64(column_data::raw_size, facts.raw_size);
  out.i64(column_data::stored_size, facts.stored_size);
  out.i64(column_data::data_offset, offset + facts.dictionary_size);
  if (has_dictionary) out.i64(column_data::dictionary_offset, offset);
  out.structure(column_data::statistics, [&](ThriftStruct& fields) { write_statistics(fields, facts); });
}

void write_column(ThriftStruct& group, const NamedColumn& column, const ColumnFacts& facts, std::uint64_t offset) {
  constexpr int obsolete_offset = 2;
  constexpr int data = 3;
  group.structure_item([&](ThriftStruct& out) {
    out.i64(obsolete_offset, 0);
    out.structure(data, [&](ThriftStruct& fields) { write_column_data(fields, column, facts, offset); });
  });
}

}  // namespace

void ParquetFooter::add_row_group(const Chunk& chunk, std::uint64_t offset) {
  std::vector<ColumnFacts> facts;
  PortableReader(chunk.metadata).read_all(facts);
  invariant(facts.size() == columns_.size(), "a row group has the columns of its file");
  ThriftStruct::write(row_groups_, [&](ThriftStruct& group) {
    std::uint64_t raw_size = 0;
    group.list(row_group::columns, ThriftType::structure, facts.size());
    for (std::size_t i = 0; i < facts.size(); ++i) {
      write_column(group, columns_[i], facts[i], offset + facts[i].offset);
      raw_size += facts[i].raw_size;
    }
    group.i64(row_group::raw_size, raw_size);
    group.i64(row_group::rows, chunk.rows);
    group.i64(row_group::offset, offset);
    group.i64(row_group::stored_size, chunk.bytes.size());
  });
  ++row_group_count_;
  rows_ += chunk.rows;
}

ByteBuffer ParquetFooter::finish() const {
  ByteBuffer out;
  ThriftStruct::write(out, [&](ThriftStruct& footer) {
    footer.i32(file::version, 1);
    write_schema(footer, columns_);
    footer.i64(file::rows, rows_);
    footer.list(file::row_groups, ThriftType::structure, row_group_count_);
    footer.encoded_items(row_groups_.view());
    footer.binary(file::writer, "statsreduce version " STATSREDUCE_VERSION);
    write_column_orders(footer, columns_.size());
  });
  if (out.size() > INT32_MAX) fail(Fault::input, "the table has too many row groups for one Parquet file");
  out.append_number(static_cast<std::uint32_t>(out.size()));
  out.append(kParquetMagic);
  return out;
}

}  // namespace statsreduce
