#pragma once

#include <string>
#include <string_view>

#include "output/table.hpp"

namespace statsreduce {

/// Any text, as text: safe in an element and in a quoted attribute. All that the data says goes through this.
std::string html(std::string_view text);

std::string html_table(const Table& table);

}  // namespace statsreduce
