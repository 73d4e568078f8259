#pragma once

#include <span>

#include "cluster/collection.hpp"
#include "query/reach.hpp"

// `--exact`: the same evaluator, on every unit as it streams by, with probability 1.

namespace statsreduce {

/// Makes the records large enough for what these expressions read together. The root can be one only if `whole_roots`.
void widen_units(UnitRule& rule, const QueryPlan& plan, bool whole_roots);

std::unique_ptr<PieceReader> make_exact_reader(const SiteReading& reading, std::span<const QueryPlan> plans,
                                               const SketchData& leaves);

using MakeUnitReader = std::function<std::unique_ptr<PieceReader>(const SiteReading&, const SketchData& leaves)>;

/// Collective. A pass over the composed tree, in units that are large enough for `plans`.
std::optional<Partial> pass_over_units(Gathering& source, const std::vector<const QueryPlan*>& plans,
                                       const RunPass& run, const MakeUnitReader& make_reader);

/// Collective. The pass that `exact_answer` needs.
std::optional<Partial> exact_pass(Gathering& source, std::span<const QueryPlan> plans, const RunPass& run);

/// What the query reaches in the outline of a pass. Refuses a query that needed more than one unit at a time.
Reach reach_of_pass(const QueryPlan& plan, const SketchData& outline, const PathIndex& paths);

/// The answer to one of the pass's queries. It takes that query's groups out of `pass`.
Answer exact_answer(const QueryPlan& plan, std::size_t index, Partial& pass);

}  // namespace statsreduce
