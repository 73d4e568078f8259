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

/// For answers that come one window at a time. What it gives adds up to one table, CSV file or JSON object.
class RowPrinter {
 public:
  explicit RowPrinter(const Style& style) : style_(style) {}

  std::string rows(const Answer& answer);
  std::string finish(const Answer& last);
  [[nodiscard]] bool has_begun() const { return begun_; }

 private:
  Style style_;
  bool begun_ = false;
};

/// The first `most` rows, and one for the rest.
Table answer_table(const Answer& answer, std::size_t most, bool bars);

/// What the numbers mean and how far to trust them, in sentences.
std::vector<std::string> explain(const Answer& answer);

/// `32M`, as `--size` takes it.
std::string size_option(std::uint64_t bytes);

}  // namespace statsreduce
