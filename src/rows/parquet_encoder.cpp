#include "rows/parquet_encoder.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/portable.hpp"
#include "rows/parquet_column.hpp"

namespace statsreduce {
namespace {

/// With what one more `add` brings, and zstd's context, an encoder stays under 48 MiB.
constexpr std::size_t kMostMemory = 40 << 20;
/// Readers share their work out by row groups, and some hold a whole one, however well it was compressed.
constexpr std::size_t kMostRawBytes = 128 << 20;
constexpr std::uint64_t kMostRows = 1 << 20;

/// The open pages of a wide table are smaller, so that most of the memory is left for finished ones.
std::size_t page_bytes_for(std::size_t columns) {
  constexpr std::size_t all_pages = 8 << 20;
  return std::clamp(all_pages / columns, kSmallestPage, kLargestPage);
}

class ParquetEncoder final : public RowEncoder {
 public:
  explicit ParquetEncoder(std::span<const NamedColumn> columns) : views_(columns) {}

  void add(std::span<const Cells> columns, std::size_t rows) override {
    const std::span<const ColumnView> views = views_.of(columns, rows);
    if (rows == 0) return;
    if (columns_.empty()) start_row_group(views);
    add_to_columns(views, rows);
    rows_ += rows;
  }

  [[nodiscard]] bool is_full() const override {
    const ParquetColumn::Sizes all = sizes();
    // `take` copies the finished pages, so they count twice.
    return rows_ >= kMostRows || all.raw >= kMostRawBytes || all.working + 2 * all.stored >= kMostMemory;
  }

  Chunk take() override {
    for (const auto& column : columns_) column->close();
    Chunk chunk{.rows = std::exchange(rows_, 0)};
    chunk.bytes.reserve(sizes().stored);
    std::vector<ColumnFacts> facts;
    for (auto& column : columns_) {
      facts.push_back(column->write_to(chunk.bytes));
      column.reset();
    }
    columns_.clear();
    chunk.metadata = to_portable(facts);
    return chunk;
  }

 private:
  void start_row_group(std::span<const ColumnView> views) {
    for (const ColumnView& view : views)
      columns_.push_back(make_parquet_column(view.type().cell, page_bytes_for(views.size()), pages_));
  }

  /// After a misfit, the other columns are searched for an earlier one. Else the error would depend on how the rows
  /// were cut into batches.
  void add_to_columns(std::span<const ColumnView> views, std::size_t rows) {
    std::optional<Misfit> first;
    for (std::size_t i = 0; i < views.size(); ++i) {
      try {
        columns_[i]->add(views[i], first ? first->row : rows);
      } catch (const Misfit& misfit) {
        first = misfit;
      }
    }
    if (first) throw *first;
  }

  [[nodiscard]] ParquetColumn::Sizes sizes() const {
    ParquetColumn::Sizes all;
    for (const auto& column : columns_) {
      const ParquetColumn::Sizes one = column->sizes();
      all.working += one.working;
      all.stored += one.stored;
      all.raw += one.raw;
    }
    return all;
  }

  ColumnViews views_;
  PageMaker pages_;
  std::vector<std::unique_ptr<ParquetColumn>> columns_;  ///< Empty between row groups.
  std::uint64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<RowEncoder> make_parquet_encoder(std::span<const NamedColumn> columns) {
  return std::make_unique<ParquetEncoder>(columns);
}

}  // namespace statsreduce
