#include "rows/csv_cell.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/value.hpp"
#include "rows/plain_copy.hpp"

namespace statsreduce {
namespace {

/// Some spreadsheets split at semicolons or tabs.
struct NeedsQuotes {
  static auto test(auto c) { return (c == '"') | (c == ',') | (c == ';') | (c == '\r') | (c == '\n') | (c == '\t'); }
};

struct Quote {
  static auto test(auto c) { return c == '"'; }
};

bool is_formula(std::string_view cell) {
  const auto start = std::ranges::find_if_not(cell, [](char c) { return is_space(c); });
  if (start == cell.end()) return false;
  if (*start == '=' || *start == '@') return true;
  return (*start == '+' || *start == '-') && parse_value(cell).kind != ValueKind::number;
}

char* write_two_quotes(char /*quote*/, char* to) { return std::fill_n(to, 2, '"'); }

}  // namespace

char* write_csv_cell(std::string_view cell, bool verbatim, char* to) {
  const std::size_t guards = !verbatim && is_formula(cell) ? 1 : 0;
  *to = '\'';  // the cell overwrites it if there is no guard
  if (copy_plain_start<NeedsQuotes>(cell, to + guards) == cell.size()) return to + guards + cell.size();
  *to++ = '"';
  *to = '\'';
  to = copy_escaped<Quote>(cell, to + guards, write_two_quotes);
  *to++ = '"';
  return to;
}

void append_csv_cell(std::string& text, std::string_view cell, bool verbatim) {
  const std::size_t start = text.size();
  text.resize(start + csv_cell_room(cell.size()));
  const char* end = write_csv_cell(cell, verbatim, text.data() + start);
  text.resize(static_cast<std::size_t>(end - text.data()));
}

std::string csv_title(std::string_view name, bool verbatim) {
  std::string title(name);
  if (!verbatim && name.starts_with('@')) title.insert(0, "./");
  return title;
}

bool needs_byte_order_mark(std::string_view csv) {
  return std::ranges::any_of(csv, [](unsigned char c) { return c >= 0x80; });
}

}  // namespace statsreduce
