#pragma once

#include <string>
#include <string_view>

#include "output/table.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

/// Any text, as text: safe in an element and in a quoted attribute. All that the data says goes through this.
std::string html(std::string_view text);

std::string html_table(const Table& table);

/// The chart that suits an answer: bars with intervals and, for shares, a pie; a heat map for two dimensions; lines
/// with bands for a series of windows.
std::string chart_of(const Answer& answer);

}  // namespace statsreduce
