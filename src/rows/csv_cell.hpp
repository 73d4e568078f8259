#pragma once

#include <string>
#include <string_view>

// One cell of RFC 4180, for spreadsheets too: no text becomes a formula, and numbers stay numbers.

namespace statsreduce {

/// The most that a cell of `size` bytes can take: two quotes, the guard, and each byte doubled.
constexpr std::size_t csv_cell_room(std::size_t size) { return 2 * size + 3; }

/// Gives the end of what it wrote. `verbatim` leaves out the guard against formulas.
char* write_csv_cell(std::string_view cell, bool verbatim, char* to);

void append_csv_cell(std::string& text, std::string_view cell, bool verbatim);

/// A column's name for the header. `@id` becomes `./@id`, which is the same XPath and needs no guard.
std::string csv_title(std::string_view name, bool verbatim);

/// Whether CSV that starts so needs a byte order mark, without which Excel would misread it.
bool needs_byte_order_mark(std::string_view csv);

}  // namespace statsreduce
