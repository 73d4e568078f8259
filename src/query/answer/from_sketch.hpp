#pragma once

#include "query/plan/plan.hpp"
#include "sketch/model/sketch.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

/// Answers from a sketch, with bounds, or refuses with the way out.
Answer answer_query(const QueryPlan& plan, const SketchData& sketch);

}  // namespace statsreduce
