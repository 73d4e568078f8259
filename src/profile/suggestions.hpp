#pragma once

#include <vector>

#include "outline/path_index.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

/// A few queries that suit the data, and that its sketch can answer.
std::vector<Query> suggest_queries(const PathIndex& index);

}  // namespace statsreduce
