#pragma once

#include <span>

#include "query/reach.hpp"
#include "sketch/pass.hpp"

// `--exact`: the same evaluator, on every unit as it streams by, with probability 1.

namespace statsreduce {

/// Makes the records large enough for what these expressions read together. The root can be one only if `whole_roots`.
void widen_units(UnitRule& rule, const QueryPlan& plan, bool whole_roots);

std::unique_ptr<PieceReader> make_exact_reader(const SiteReading& reading, std::span<const QueryPlan> plans,
                                               const SketchData& leaves);

/// What the query reaches in the outline of a pass. Refuses a query that needed more than one unit at a time.
Reach reach_of_pass(const QueryPlan& plan, const SketchData& outline, const PathIndex& paths);

/// The answer to one of the pass's queries. It takes that query's groups out of `pass`.
Answer exact_answer(const QueryPlan& plan, std::size_t index, Partial& pass);

}  // namespace statsreduce
