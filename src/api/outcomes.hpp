#pragma once

#include <functional>
#include <span>
#include <vector>

#include "statsreduce/query.hpp"

namespace statsreduce {

/// Calls `answer` with each query's index. An `Error` ends that query only.
inline std::vector<Outcome> outcomes_of(std::span<const NamedQuery> queries,
                                        const std::function<Answer(std::size_t)>& answer) {
  std::vector<Outcome> outcomes;
  for (const auto& [name, query] : queries) {
    Outcome outcome{.name = name, .command = as_options(query), .limited = query.limit.has_value()};
    try {
      outcome.answer = answer(outcomes.size());
    } catch (const Error& error) {
      outcome.error = error;
    }
    outcomes.push_back(std::move(outcome));
  }
  return outcomes;
}

}  // namespace statsreduce
