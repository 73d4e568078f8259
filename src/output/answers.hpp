#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "output/table.hpp"
#include "statsreduce/error.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

/// A query of a `--queries` file, with its answer or with why it has none.
struct Outcome {
  std::string name;
  std::string command;  ///< That asks it alone.
  Answer answer;
  std::optional<Error> error;
  bool limited = false;  ///< The user chose how many rows to see.
};

std::string render_answer(const Answer& answer, const Style& style, bool all_rows);
std::string render_outcomes(std::span<const Outcome> outcomes, const Style& style);

/// For answers that come one window at a time: only the rows, after a heading if `first`. JSON is one line a row.
std::string render_rows(const Answer& answer, const Style& style, bool first);

/// The first `most` rows, and one for the rest.
Table answer_table(const Answer& answer, std::size_t most, bool bars);

/// What the numbers mean and how far to trust them, in sentences.
std::vector<std::string> explain(const Answer& answer);

/// `32M`, as `--size` takes it.
std::string size_option(std::uint64_t bytes);

}  // namespace statsreduce
