#pragma once

#include <vector>

#include "sketch/sketch.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

/// A few queries that suit the data, and that the sketch can answer.
std::vector<Query> suggest_queries(const SketchData& sketch);

}  // namespace statsreduce
