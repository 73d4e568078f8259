#pragma once

#include <span>

#include "pass/pass.hpp"
#include "query/analysis/reach.hpp"
#include "query/groups/groups.hpp"

// Exact answers: the same evaluator, on every unit as it streams by, with probability 1.

namespace statsreduce {

/// Makes the records large enough for what these expressions read together. The root can be one only if `whole_roots`.
void widen_units(UnitRule& rule, const QueryPlan& plan, bool whole_roots);

struct GroupsByQuery {
  std::vector<Groups> groups;

  void merge(GroupsByQuery&& other);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& groups;
  }
};
using ExactResult = Outlined<GroupsByQuery>;

/// `parents` is an outline of the sites that have children. Both must outlive the pass. A query is given up
/// once it holds more than `most_kept` groups and values.
PassOf<ExactResult> exact_pass(std::span<const QueryPlan> plans, const Outline& parents, std::uint64_t most_kept);

/// What the query reaches in the outline of a pass. Refuses a query that needed more than one unit at a time. `record`
/// is the option, for the message.
Reach reach_of_pass(const QueryPlan& plan, const Outline& outline, const PathIndex& paths, const std::string& record,
                    bool has_unseen_paths = false);

/// The answer to one of the pass's queries. It takes that query's groups out of `result`.
Answer exact_answer(const QueryPlan& plan, std::size_t index, ExactResult& result, const std::string& record);

}  // namespace statsreduce
