#include "output/table.hpp"

#include <fmt/core.h>

#include <numeric>

#include "base/text.hpp"
#include "rows/csv_cell.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kGap = 2;
constexpr std::size_t kWidestLabel = 200;

/// Narrows long labels, then drops the extras, then narrows titles and the labels further. Numbers are never cut.
void fit(const std::vector<Column>& columns, std::vector<std::size_t>& widths,
         const std::vector<std::size_t>& cell_widths, std::size_t room) {
  const auto too_wide = [&] {
    return std::accumulate(widths.begin(), widths.end(), std::size_t{0}, [](std::size_t sum, std::size_t width) {
             return width > 0 ? sum + width + kGap : sum;
           }) > room + kGap;
  };
  const auto narrow = [&](Column::Kind kind, std::size_t least) {
    for (std::size_t limit = kWidestLabel; limit >= least && too_wide(); --limit) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        if (columns[i].kind == kind)
          widths[i] = std::min(widths[i], std::max(limit, kind == Column::number ? cell_widths[i] : 0));
      }
    }
  };
  narrow(Column::label, 30);
  for (std::size_t i = columns.size(); i-- > 0 && too_wide();) {
    if (columns[i].kind == Column::extra) widths[i] = 0;
  }
  narrow(Column::number, 8);
  narrow(Column::label, 8);
}

}  // namespace

std::string Table::render(const Style& style) const {
  std::vector<std::vector<std::string>> lines(1);
  std::vector<std::size_t> cell_widths;
  cell_widths.reserve(columns.size());
  for (const Column& column : columns) cell_widths.push_back(column.least_width);
  for (const std::vector<std::string>& row : rows) {
    std::vector<std::string>& line = lines.emplace_back(columns.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      line[i] = printable(leading_bytes(row[i], 8 * kWidestLabel));
      cell_widths[i] = std::max(cell_widths[i], std::min(display_width(line[i]), kWidestLabel));
    }
  }
  std::vector<std::size_t> widths(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    lines[0].push_back(printable(columns[i].title));
    if (cell_widths[i] > 0 || rows.empty())
      widths[i] = std::max(cell_widths[i], std::min(display_width(lines[0][i]), kWidestLabel));
  }
  if (style.width > 0) fit(columns, widths, cell_widths, style.width);

  std::string text;
  for (const std::vector<std::string>& cells : lines) {
    std::string line;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string cell = fit_width(cells[i], widths[i]);
      const std::string padding(widths[i] - display_width(cell), ' ');
      line += (columns[i].kind == Column::number ? padding + cell : cell + padding) + std::string(kGap, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += (&cells == lines.data() ? style.bold(line) : line) + '\n';
  }
  return text;
}

Csv& Csv::text(std::string_view cell) {
  append_csv_cell(text_, cell, style_.verbatim);
  text_ += ',';
  return *this;
}

Csv& Csv::number(std::optional<double> cell) {
  text_ += cell ? fmt::format("{},", *cell + 0.0) : ",";
  return *this;
}

void Csv::end_row() { text_.back() = '\n'; }

std::string Csv::rows() const { return style_.terminal ? printable_lines(text_) : text_; }

std::string Csv::finish() const {
  const bool has_mark = !style_.terminal && !style_.verbatim && needs_byte_order_mark(text_);
  return std::string(has_mark ? kByteOrderMark : "") + rows();
}

}  // namespace statsreduce
