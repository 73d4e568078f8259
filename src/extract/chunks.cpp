#include "extract/chunks.hpp"

#include "base/fail.hpp"
#include "extract/cell_reader.hpp"
#include "extract/xml_subset.hpp"

namespace statsreduce {
namespace {

TableStyle style_of(const Extraction& asked) {
  if (asked.format == RowFormat::csv) return {TableFormat::csv, asked.verbatim};
  return {asked.format == RowFormat::jsonl ? TableFormat::jsonl : TableFormat::parquet};
}

std::string_view name_of(CellType type) {
  switch (type) {
    case CellType::integer: return "integer of 64 bits";
    case CellType::real: return "number that a double holds";
    case CellType::boolean: return "boolean";
    case CellType::date: return "date";
    case CellType::timestamp: return "time in whole microseconds";
    case CellType::text: break;
  }
  return "text";
}

class TableMaker final : public ChunkMaker {
 public:
  explicit TableMaker(const ExtractPlan& plan) : plan_(plan), columns_(plan.named_columns()) { start(); }

  std::uint64_t add(const Batch& batch, Converter& converter, std::uint64_t most_rows) override {
    CellReader reader(plan_, batch, converter, most_rows);
    if (reader.size() == 0) return 0;
    std::vector<Cells> cells;
    cells.reserve(columns_.size());
    for (const ColumnPlan& column : plan_.columns) cells.push_back(reader.read(column));
    refuse_what_has_no_column(reader);
    if (plan_.has_weight) cells.push_back(reader.weights());
    try {
      encoder_->add(cells, reader.size());
    } catch (const Misfit& misfit) {
      start();
      refuse(misfit);
    }
    return reader.size();
  }

  [[nodiscard]] bool is_full() const override { return encoder_->is_full(); }

  Chunk take(Notes& notes) override {
    if (encoder_->joined_bar())
      notes.insert(
          "Several values in one cell are joined with |, and some values hold a | themselves. JSON Lines and Parquet "
          "keep "
          "them apart.");
    return encoder_->take();
  }

 private:
  void start() { encoder_ = make_encoder(columns_, style_of(plan_.asked)); }

  void refuse_what_has_no_column(CellReader& reader) const {
    constexpr std::string_view way_out = "Leave out --schema, or choose columns with --select";
    for (const ColumnPlan& column : plan_.unlisted_keys) {
      for (const std::string_view json : reader.read(column).values.items)
        fail(Fault::usage, "the schema has no column for the keys of {}. {}", printable(leading_bytes(json, 200)),
             way_out);
    }
    for (const ColumnPlan& column : plan_.unlisted_texts) {
      for (const std::string_view text : reader.read(column).values.items) {
        if (!text.empty())
          fail(Fault::usage, "the schema has no column for {}, which is {}. {}", printable(column.value.source),
               quote(text), way_out);
      }
    }
  }

  [[noreturn]] void refuse(const Misfit& misfit) const {
    const NamedColumn& column = columns_[misfit.column];
    const std::string source = printable(plan_.columns[misfit.column].value.source);
    const bool is_path = plan_.columns[misfit.column].value.type == Type::nodes;
    const std::string other_schema = plan_.asked.schema.empty() ? "" : ", or leave out --schema";
    if (misfit.is_second_value) {
      fail(Fault::usage,
           "the column {} has a second value, {}. Select {} for the first, or string-join({}, \"|\") for all{}",
           quote(column.name), quote(misfit.value),
           is_path ? fmt::format("({})[1]", source) : "[1] of its repeating element", source,
           plan_.has_summary ? other_schema : "; with --schema SKETCH, or from a file, it would be a list");
    }
    fail(Fault::usage, "the column {} has the value {}, which is no {}. Select string({}) to have it as text{}",
         quote(column.name), quote(misfit.value), name_of(column.type.cell), source, other_schema);
  }

  const ExtractPlan& plan_;
  const std::vector<NamedColumn> columns_;
  std::unique_ptr<RowEncoder> encoder_;
};

class TableChunkFile final : public ChunkFile {
 public:
  TableChunkFile(const ExtractPlan& plan, Write write)
      : file_(plan.named_columns(), style_of(plan.asked), std::move(write)) {}

  void append(const Chunk& chunk) override { file_.append(chunk); }
  void finish(Notes& /*notes*/) override { file_.finish(); }

 private:
  TableFile file_;
};

/// For a batch of one unit, which may be a whole document. `error` is what its rows give together.
[[noreturn]] void refuse_first_bad_row(const ExtractPlan& plan, const Batch& batch, Converter& converter, Error error,
                                       const std::function<std::string(std::uint64_t offset)>& place_of) {
  const std::uint64_t unit = batch.units.front().offset;
  std::optional<CellReader> reader;
  try {
    reader.emplace(plan, batch, converter, UINT64_MAX);
  } catch (const Error& of_base) {
    fail(of_base.fault(), "{} (met in the element that starts at {})", of_base.what(), place_of(unit));
  }
  std::size_t good = 0;
  for (std::size_t bad = reader->size(); bad - good > 1;) {
    const std::size_t middle = good + (bad - good) / 2;
    try {
      make_chunk_maker(plan)->add(batch, converter, middle);
      good = middle;
    } catch (const Error& earlier) {
      error = earlier;
      bad = middle;
    }
  }
  const std::optional<std::uint64_t> offset = reader->evaluator().offset_of(reader->rows().focus.nodes.at(good));
  fail(error.fault(), "{}: {}", place_of(std::max(offset.value_or(unit), unit)), error.what());
}

}  // namespace

std::unique_ptr<ChunkMaker> make_chunk_maker(const ExtractPlan& plan) {
  if (plan.asked.format == RowFormat::xml) return make_subset_maker(plan);
  return std::make_unique<TableMaker>(plan);
}

std::unique_ptr<ChunkFile> make_chunk_file(const ExtractPlan& plan, ChunkFile::Write write) {
  if (plan.asked.format == RowFormat::xml) return make_subset_file(std::move(write));
  return std::make_unique<TableChunkFile>(plan, std::move(write));
}

std::uint64_t add_or_locate_error(const ExtractPlan& plan, ChunkMaker& maker, const Batch& batch, Converter& converter,
                                  std::uint64_t most_rows,
                                  const std::function<std::string(std::uint64_t offset)>& place_of) {
  try {
    return maker.add(batch, converter, most_rows);
  } catch (const Error& error) {
    if (batch.units.size() == 1) refuse_first_bad_row(plan, batch, converter, error, place_of);
  }
  // The bad unit may lie past the limit, and is then not read, as far as the user can tell.
  std::uint64_t rows = 0;
  for (std::size_t unit = 0; unit < batch.units.size() && rows < most_rows; ++unit)
    rows += add_or_locate_error(plan, maker, batch.only(unit), converter, most_rows - rows, place_of);
  return rows;
}

}  // namespace statsreduce
