#include "output/html.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace statsreduce {

std::string html(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += fmt::format("&#{};", int{c});
    }
  }
  return escaped;
}

std::string html_table(const Table& table) {
  std::vector<std::size_t> used;
  std::string text = R"(<div class="scroll"><table><tr>)";
  const auto opening = [&](std::string_view tag, std::size_t i) {
    return fmt::format("<{}{}>", tag, table.columns[i].kind == Column::label ? "" : R"( class="n")");
  };
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (std::ranges::all_of(table.rows, [&](const auto& row) { return row[i].empty(); })) continue;
    used.push_back(i);
    text += opening("th", i) + html(table.columns[i].title);
  }
  for (const auto& row : table.rows) {
    text += "\n<tr>";
    for (const std::size_t i : used) text += opening("td", i) + html(leading_bytes(row[i], 1000));
  }
  return text + "</table></div>";
}

}  // namespace statsreduce
