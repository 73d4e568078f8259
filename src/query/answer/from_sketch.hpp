#pragma once

#include "query/analysis/reach.hpp"
#include "query/plan/plan.hpp"
#include "sketch/model/sketch.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

/// Answers from a sketch, with bounds, or refuses with the way out.
Answer answer_query(const QueryPlan& plan, const SketchData& sketch);

/// In the kept records or, if the sketch has them, in whole documents. Refuses what needs more.
Reach reach_of_records(const QueryPlan& plan, const SketchData& sketch, const PathIndex& index);

/// Refuses a query that needs the XML itself.
void refuse_places(const QueryPlan& plan);

}  // namespace statsreduce
