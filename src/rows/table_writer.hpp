#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "rows/columns.hpp"
#include "rows/misfit.hpp"

// A table is written in two steps, so that the costly one can run on many threads:
//
//   cells ─RowEncoder, one for each thread─► chunks ─TableFile, in order─► bytes

namespace statsreduce {

enum class TableFormat { csv, jsonl, parquet };

struct TableStyle {
  TableFormat format = TableFormat::csv;
  bool verbatim = false;  ///< CSV without the guard against formulas, and without a byte order mark.
};

/// Encoded rows that do not depend on where in the file they land. In Parquet, one row group.
struct Chunk {
  std::string bytes;
  std::uint64_t rows = 0;
  std::string metadata;  ///< What the end of the file says of these rows. Offsets count from the start of `bytes`.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& bytes& rows& metadata;
  }
};

class RowEncoder {
 public:
  virtual ~RowEncoder() = default;

  /// Copies the first `rows` rows, whose text must be valid UTF-8. Throws a `Misfit` for the leftmost bad cell of the
  /// first bad row, and is then of no more use.
  virtual void add(std::span<const Cells> columns, std::size_t rows) = 0;

  /// Whether it is time to `take`. Until then, `add` goes on to accept rows.
  [[nodiscard]] virtual bool is_full() const = 0;

  /// The rows since the last call, which may be none.
  virtual Chunk take() = 0;

  /// Whether CSV has ever joined several values of which one holds a `|`.
  [[nodiscard]] virtual bool joined_bar() const { return false; }
};

/// There must be at least one column.
std::unique_ptr<RowEncoder> make_encoder(std::span<const NamedColumn> columns, TableStyle style);

class ParquetFooter;

/// Puts chunks between the start and the end of a file. It holds back the first 4 MiB, so that a small job that fails
/// has printed nothing, and so that CSV gets a byte order mark just if that start is not ASCII.
class TableFile {
 public:
  TableFile(std::span<const NamedColumn> columns, TableStyle style, std::function<void(std::string_view)> emit);
  ~TableFile();

  /// `chunk` is from an encoder of the same columns and style.
  void append(const Chunk& chunk);
  void finish();

 private:
  void write(std::string_view bytes);
  void release_start();

  TableStyle style_;
  std::function<void(std::string_view)> emit_;
  std::unique_ptr<ParquetFooter> footer_;
  std::string start_;
  bool is_holding_ = true;
  std::uint64_t size_ = 0;  ///< With what is held back.
};

}  // namespace statsreduce
