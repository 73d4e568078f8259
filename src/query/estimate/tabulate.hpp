#pragma once

#include "query/analysis/reach.hpp"
#include "query/analysis/unsampled_weight.hpp"
#include "query/groups/groups.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

/// Makes the answer's rows from a query's groups: estimates, bounds, shares and order. `unsampled` is null if the
/// groups have seen every unit; then it makes no rows past the limit.
Answer tabulate(const Reach& reach, Groups groups, const UnsampledWeight* unsampled);

/// Applies the query's limit, once all that needs every row is done.
Answer limited(Answer answer, const Query& query);

}  // namespace statsreduce
