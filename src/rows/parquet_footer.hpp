#pragma once

#include <span>
#include <vector>

#include "rows/byte_buffer.hpp"
#include "rows/table_writer.hpp"

namespace statsreduce {

/// The end of a Parquet file: the schema, and the place and statistics of each column of each row group.
class ParquetFooter {
 public:
  explicit ParquetFooter(std::span<const NamedColumn> columns) : columns_(columns.begin(), columns.end()) {}

  /// `offset` is where the chunk's bytes start in the file.
  void add_row_group(const Chunk& chunk, std::uint64_t offset);

  /// All that follows the last row group.
  [[nodiscard]] ByteBuffer finish() const;

 private:
  std::vector<NamedColumn> columns_;
  ByteBuffer row_groups_;  ///< In Thrift already, which takes the least memory.
  std::size_t row_group_count_ = 0;
  std::uint64_t rows_ = 0;
};

}  // namespace statsreduce
