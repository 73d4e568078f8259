#pragma once

#include "query/groups.hpp"
#include "query/reach.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

/// Makes the answer's rows from a query's groups: estimates, bounds, shares and order. With `complete`, the groups
/// have seen every unit.
Answer tabulate(const QueryPlan& plan, const SketchData& sketch, const PathIndex& index, Reach& reach,
                Evidence evidence, Groups groups, bool complete);

}  // namespace statsreduce
