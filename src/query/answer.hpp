#pragma once

#include "query/plan.hpp"
#include "sketch/sketch.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

/// Answers from a sketch, with bounds, or refuses with the way out.
Answer answer_query(const QueryPlan& plan, const SketchData& sketch);

/// Applies the query's limit, once all that needs every row is done.
Answer limited(Answer answer, const Query& query);

}  // namespace statsreduce
