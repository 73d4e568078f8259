#pragma once

#include <vector>

#include "outline/summary.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

/// A few queries that suit the data, and that its sketch can answer.
std::vector<Query> suggest_queries(const PathNode& summary);

}  // namespace statsreduce
