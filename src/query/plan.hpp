#pragma once

#include <array>
#include <string>
#include <vector>

#include "query/evaluator.hpp"
#include "query/expression.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

/// By `Aggregate::Kind`.
constexpr std::array<std::string_view, 8> kAggregateNames{"count", "sum",    "avg",      "min",
                                                          "max",   "median", "quantile", "distinct"};

struct Measure {
  Aggregate aggregate;
  Expression expression;

  /// If the measure can be taken one unit at a time below a base node that is a container: the nodes to take.
  /// That holds for a downward path, and for the sum or average of its `count()` or `sum()`.
  [[nodiscard]] const Expression* nodes_in_parts() const;
};

/// Two dimensions that start with the same steps. If those select several nodes, the pairs would be made up.
struct SharedPrefix {
  Expression prefix;
  std::string problem;  ///< With the rewrite.
};

/// A query, parsed and checked as far as can be done without data.
struct QueryPlan {
  explicit QueryPlan(Query asked);

  Query query;
  Expression base;
  std::vector<Expression> dimensions;
  std::vector<Measure> measures;
  std::vector<SharedPrefix> shared_prefixes;
  std::optional<std::size_t> sort_by;  ///< A measure; nothing to sort by key.

  [[nodiscard]] NumberRule number_rule() const { return {query.decimal_comma, query.skip_non_numeric}; }

  template <class Test>
  [[nodiscard]] bool contains(const Test& test) const {
    bool found = base.contains(test);
    for (const Expression& dimension : dimensions) found = found || dimension.contains(test);
    for (const Measure& measure : measures) found = found || measure.expression.contains(test);
    return found;
  }

  [[nodiscard]] bool reads_text_nodes() const;
};

/// Whether one of the expression's own steps can select text nodes.
bool selects_text_nodes(const Expression& expression);

/// The path that a dimension takes its values from, through functions of one argument.
const Expression* path_inside(const Expression& expression);

}  // namespace statsreduce
