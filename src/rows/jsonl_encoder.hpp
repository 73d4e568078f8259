#pragma once

#include "rows/table_writer.hpp"

namespace statsreduce {

/// One object a line, with a member for every column.
std::unique_ptr<RowEncoder> make_jsonl_encoder(std::span<const NamedColumn> columns);

}  // namespace statsreduce
