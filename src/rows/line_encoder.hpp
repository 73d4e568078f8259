#pragma once

#include <utility>

#include "rows/byte_buffer.hpp"
#include "rows/column_view.hpp"
#include "rows/table_writer.hpp"

namespace statsreduce {

/// Gathers the lines of a text format into chunks. `Format` has `write_line(columns, row, ByteBuffer&)` and
/// `joined_bar()`.
template <class Format>
class LineEncoder final : public RowEncoder {
 public:
  LineEncoder(std::span<const NamedColumn> columns, Format format) : views_(columns), format_(std::move(format)) {}

  void add(std::span<const Cells> columns, std::size_t rows) override {
    const std::span<const ColumnView> views = views_.of(columns, rows);
    for (std::size_t row = 0; row < rows; ++row) format_.write_line(views, row, lines_);
    rows_ += rows;
  }

  [[nodiscard]] bool is_full() const override { return lines_.size() >= kChunkBytes; }

  Chunk take() override {
    Chunk chunk{.bytes = std::string(lines_.view()), .rows = std::exchange(rows_, 0)};
    lines_.clear();
    return chunk;
  }

  [[nodiscard]] bool joined_bar() const override { return format_.joined_bar(); }

 private:
  static constexpr std::size_t kChunkBytes = 1 << 20;

  ColumnViews views_;
  Format format_;
  ByteBuffer lines_;
  std::uint64_t rows_ = 0;
};

}  // namespace statsreduce
