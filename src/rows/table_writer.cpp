#include "rows/table_writer.hpp"

#include <utility>

#include "base/text.hpp"
#include "rows/csv_cell.hpp"
#include "rows/csv_encoder.hpp"
#include "rows/jsonl_encoder.hpp"
#include "rows/parquet_encoder.hpp"
#include "rows/parquet_facts.hpp"
#include "rows/parquet_footer.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kHeldBack = 4 << 20;

}  // namespace

std::unique_ptr<RowEncoder> make_encoder(std::span<const NamedColumn> columns, TableStyle style) {
  if (style.format == TableFormat::csv) return make_csv_encoder(columns, style.verbatim);
  if (style.format == TableFormat::jsonl) return make_jsonl_encoder(columns);
  return make_parquet_encoder(columns);
}

TableFile::TableFile(std::span<const NamedColumn> columns, TableStyle style, std::function<void(std::string_view)> emit)
    : style_(style), emit_(std::move(emit)) {
  if (style.format == TableFormat::csv) write(csv_header(columns, style.verbatim));
  if (style.format == TableFormat::parquet) {
    footer_ = std::make_unique<ParquetFooter>(columns);
    write(kParquetMagic);
  }
}

TableFile::~TableFile() = default;

void TableFile::append(const Chunk& chunk) {
  if (chunk.rows == 0) return;
  if (footer_) footer_->add_row_group(chunk, size_);
  write(chunk.bytes);
}

void TableFile::finish() {
  if (footer_) write(footer_->finish().view());
  if (is_holding_) release_start();
}

void TableFile::write(std::string_view bytes) {
  size_ += bytes.size();
  if (is_holding_) {
    // Exactly that much, so that the mark does not depend on where chunks end.
    const std::string_view held = bytes.substr(0, kHeldBack - start_.size());
    start_ += held;
    bytes.remove_prefix(held.size());
    if (bytes.empty()) return;
    release_start();
  }
  emit_(bytes);
}

void TableFile::release_start() {
  is_holding_ = false;
  const std::string start = std::exchange(start_, {});
  if (style_.format == TableFormat::csv && !style_.verbatim && needs_byte_order_mark(start)) emit_(kByteOrderMark);
  if (!start.empty()) emit_(start);
}

}  // namespace statsreduce
