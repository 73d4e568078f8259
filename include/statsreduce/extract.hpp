#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "statsreduce/error.hpp"

namespace statsreduce {

enum class RowFormat { csv, jsonl, parquet, xml };

/// What a path's ending stands for, if anything.
STATSREDUCE_API std::optional<RowFormat> row_format_of(std::string_view path);

/// One row for each base node, in document order.
struct Extraction {
  std::string base;                 ///< Empty for the collection's main record.
  std::vector<std::string> where;   ///< Further predicates on the base.
  std::vector<std::string> select;  ///< Each may end with `as NAME`. None means every field of the record.
  std::optional<std::uint64_t> limit;
  RowFormat format = RowFormat::csv;
  bool verbatim = false;  ///< CSV without the guard against formulas, and without a byte order mark.
  std::string schema;     ///< A stored sketch that gives the columns and their types, in place of a first pass.

  // As in a `Query`.
  std::map<std::string, std::string> namespaces;
  bool decimal_comma = false;
  bool skip_non_numeric = false;
  std::string thousands;
};

/// What an extraction wrote.
struct Extracted {
  std::string base;
  std::vector<std::string> columns;  ///< None for XML.
  std::uint64_t rows = 0;
  std::vector<std::string> notes;  ///< On all that the rows leave out.
};

/// Refuses an extraction that no data could serve, as one with a mistake in its XPath.
STATSREDUCE_API void check(const Extraction& extraction);

}  // namespace statsreduce
