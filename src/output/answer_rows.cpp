// An answer as a typed table: a column for each dimension, and for each aggregate its estimate and its bounds.
#include <deque>

#include "base/value.hpp"
#include "output/answer_files.hpp"
#include "rows/table_writer.hpp"

namespace statsreduce {
namespace {

/// An empty text is null.
using CellOfRow = std::function<std::string(const Row&)>;

std::string text_of(std::optional<double> number) { return number ? format_number(*number) : ""; }

/// What one aggregate's values are like, in all rows.
struct Kinds {
  bool has_dates = false;
  bool has_wide = false;
  bool all_fit_integers = true;

  void add(const Value& value) {
    const double estimate = value.estimate.value_or(0);
    has_dates = has_dates || value.dates;
    has_wide = has_wide || !value.digits.empty();
    const bool is_whole = !value.digits.empty() || Number(estimate).integer();
    all_fit_integers = all_fit_integers && value.exact && is_whole && std::abs(estimate) < 0x1p63;
  }

  [[nodiscard]] CellType type() const {
    if (has_dates || (has_wide && !all_fit_integers)) return CellType::text;
    return all_fit_integers ? CellType::integer : CellType::real;
  }
};

std::vector<Kinds> kinds_of(const Answer& answer) {
  std::vector<Kinds> kinds(answer.aggregates.size());
  for_each_page(answer, 0, [&](std::span<const Row> rows) {
    for (const Row& row : rows) {
      for (std::size_t i = 0; i < kinds.size(); ++i) kinds[i].add(row.values[i]);
    }
  });
  return kinds;
}

class AnswerColumns {
 public:
  explicit AnswerColumns(const Answer& answer) {
    for (std::size_t i = 0; i < answer.dimensions.size(); ++i)
      add(answer.dimensions[i], CellType::text, [i](const Row& row) { return row.key[i].value_or(""); });
    const std::vector<Kinds> kinds = kinds_of(answer);
    for (std::size_t i = 0; i < answer.aggregates.size(); ++i) {
      const std::string& name = answer.aggregates[i];
      const CellType type = kinds[i].type();
      add_value(name, type, i, &Interval::estimate, &Value::Dates::estimate);
      add_value(name + "_low", type, i, &Interval::low, &Value::Dates::low);
      add_value(name + "_high", type, i, &Interval::high, &Value::Dates::high);
      if (!has_shares(answer, i)) continue;
      add_share(name + "_share", i, &Interval::estimate);
      add_share(name + "_share_low", i, &Interval::low);
      add_share(name + "_share_high", i, &Interval::high);
    }
    add("support", CellType::integer, [](const Row& row) { return std::to_string(row.support); });
  }

  std::vector<NamedColumn> named;
  std::vector<CellOfRow> cells;

 private:
  using Bound = std::optional<double> Interval::*;

  void add(std::string name, CellType type, CellOfRow cell) {
    while (std::ranges::count(named, name, &NamedColumn::name) > 0) name += '_';
    named.push_back({std::move(name), {type}});
    cells.push_back(std::move(cell));
  }

  void add_value(std::string name, CellType type, std::size_t column, Bound bound, std::string Value::Dates::*date) {
    add(std::move(name), type, [=](const Row& row) {
      const Value& value = row.values[column];
      if (value.dates) return *value.dates.*date;
      return value.digits.empty() ? text_of(value.*bound) : value.digits;
    });
  }

  void add_share(std::string name, std::size_t column, Bound bound) {
    add(std::move(name), CellType::real,
        [=](const Row& row) { return text_of(row.values[column].share.value_or(Interval{}).*bound); });
  }
};

}  // namespace

void write_answer_rows(const Answer& answer, Format format, const WriteText& write) {
  const AnswerColumns columns(answer);
  const TableStyle style{format == Format::parquet ? TableFormat::parquet : TableFormat::jsonl};
  const std::unique_ptr<RowEncoder> encoder = make_encoder(columns.named, style);
  TableFile file(columns.named, style, write);
  for_each_page(answer, 0, [&](std::span<const Row> rows) {
    std::deque<std::string> texts;
    std::vector<Cells> page(columns.cells.size());
    for (std::size_t i = 0; i < page.size(); ++i) {
      Lists<std::string_view>& values = page[i].values;
      for (const Row& row : rows) {
        const std::uint32_t begin = values.mark();
        if (const std::string& text = texts.emplace_back(columns.cells[i](row)); !text.empty())
          values.items.emplace_back(text);
        values.add_row_since(begin);
      }
    }
    encoder->add(page, rows.size());
    if (encoder->is_full()) file.append(encoder->take());
  });
  file.append(encoder->take());
  file.finish();
}

}  // namespace statsreduce
