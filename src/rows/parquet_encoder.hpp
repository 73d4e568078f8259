#pragma once

#include "rows/table_writer.hpp"

namespace statsreduce {

/// Each of its chunks is one row group.
std::unique_ptr<RowEncoder> make_parquet_encoder(std::span<const NamedColumn> columns);

}  // namespace statsreduce
