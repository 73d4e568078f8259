#pragma once

#include <functional>
#include <span>

#include "output/json.hpp"
#include "statsreduce/render.hpp"

// Answers for programs to read.

namespace statsreduce {

using WriteText = std::function<void(std::string_view)>;

/// Visits the rows from `first` on, a page at a time.
void for_each_page(const Answer& answer, std::size_t first, const std::function<void(std::span<const Row>)>& visit);

bool has_shares(const Answer& answer, std::size_t column);

Json row_json(const Answer& answer, const Row& row);
Json answer_json(const Answer& answer);
void write_answer_json(const Answer& answer, const WriteText& write);

void write_answer_csv(const Answer& answer, const Style& style, bool heading, const WriteText& write);
/// Queries have different columns, so together they make one long table: a row for each value.
std::string outcomes_csv(std::span<const Outcome> outcomes, const Style& style);

/// Parquet or JSON Lines.
void write_answer_rows(const Answer& answer, Format format, const WriteText& write);

}  // namespace statsreduce
