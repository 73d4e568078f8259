#pragma once

#include <vector>

#include "query/groups/base_rows.hpp"

namespace statsreduce {

/// One measure's values in each of a batch's rows.
struct Measured {
  Numbers numbers;  ///< Missing also where there is a text.
  /// Beside each number, for distinct counts and for the extremes of dates. Empty where that is the value, or none is.
  std::vector<std::string_view> texts;
  /// For a `sum()` that is taken in parts: each row's one number before rounding.
  std::vector<ExactSum> totals;
};

Measured measure_rows(const Measure& measure, const BaseRows& rows, const Batch& batch, Evaluator& evaluator,
                      Converter& converter);

}  // namespace statsreduce
