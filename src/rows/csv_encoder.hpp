#pragma once

#include "rows/table_writer.hpp"

namespace statsreduce {

std::unique_ptr<RowEncoder> make_csv_encoder(std::span<const NamedColumn> columns, bool verbatim);

/// The first line.
std::string csv_header(std::span<const NamedColumn> columns, bool verbatim);

}  // namespace statsreduce
