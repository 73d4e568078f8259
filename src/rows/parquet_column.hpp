#pragma once

#include <memory>
#include <string>

#include "rows/column_view.hpp"
#include "rows/parquet_facts.hpp"
#include "rows/parquet_pages.hpp"

namespace statsreduce {

constexpr std::size_t kSmallestPage = 1 << 10;
constexpr std::size_t kLargestPage = 256 << 10;

/// Writes one column of one row group. It compresses each page as soon as that is full, while it is still in the cache.
class ParquetColumn {
 public:
  struct Sizes {
    std::size_t working = 0;  ///< The memory of the open page and the dictionary.
    std::size_t stored = 0;   ///< The finished pages.
    std::size_t raw = 0;      ///< The same, before compression.
  };

  virtual ~ParquetColumn() = default;

  virtual void add(const ColumnView& column, std::size_t rows) = 0;
  [[nodiscard]] virtual Sizes sizes() const = 0;

  /// Finishes the last page and the dictionary. No rows may follow.
  virtual void close() = 0;
  /// Appends the pages of a closed column.
  virtual ColumnFacts write_to(std::string& row_group) const = 0;
};

/// `page_bytes` is the size at which a page is full, and at which a dictionary must have proved its worth.
std::unique_ptr<ParquetColumn> make_parquet_column(CellType type, std::size_t page_bytes, PageMaker& pages);

}  // namespace statsreduce
