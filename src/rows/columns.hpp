#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/lists.hpp"

namespace statsreduce {

enum class CellType : std::uint8_t {
  text,
  integer,  ///< Of 64 bits, with a sign.
  real,
  boolean,
  date,
  timestamp,  ///< In microseconds. One without a zone is taken for UTC.
};

struct ColumnType {
  CellType cell = CellType::text;
  bool is_list = false;

  bool operator==(const ColumnType&) const = default;
};

struct NamedColumn {
  std::string name;
  ColumnType type;
};

/// One column's values in some rows, as trimmed text. A row with no value is null. So is an empty text, unless the
/// column is of text.
struct Cells {
  Lists<std::string_view> values;
  std::vector<std::uint8_t> is_null;  ///< For each item of a list; empty if none is.
};

}  // namespace statsreduce
