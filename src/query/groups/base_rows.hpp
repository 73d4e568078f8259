#pragma once

#include <vector>

#include "columns/evaluator.hpp"
#include "query/plan/plan.hpp"

namespace statsreduce {

/// Adds what the plan's expressions need. The plan must outlive the projection. Returns what selects the base nodes.
Projection::Selectors project(const QueryPlan& plan, Projection& projection);

/// What the units of one batch have to do with base nodes, in the order of the units. Usually a row is a base node in
/// its own unit. A base node that is a container also has a row for each unit below it that adds to a measure.
struct BaseRows {
  Focus focus;  ///< Only a base node's own row has a weight.
  std::vector<std::uint32_t> units;
  /// Empty if each row is its base node's own, and has all that is below that.
  Truths is_own;
};

/// The base nodes that belong to the batch's units.
BaseRows own_base_nodes(const Expression& base, const Batch& batch, Evaluator& evaluator);

/// Those, and the rows of containers. Conversions are logged for the base alone.
BaseRows base_rows(const QueryPlan& plan, const Batch& batch, Evaluator& evaluator, Converter& converter);

}  // namespace statsreduce
