#pragma once

#include <string>
#include <vector>

#include "output/table.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

/// The first `most` rows, and one for the rest.
Table answer_table(const Answer& answer, std::size_t most, bool bars);

/// What the numbers mean and how far to trust them, in sentences.
std::vector<std::string> explain(const Answer& answer);

}  // namespace statsreduce
