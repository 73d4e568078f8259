#pragma once

#include <string>
#include <vector>

#include "options/aggregate_names.hpp"
#include "query/plan/common_steps.hpp"
#include "statsreduce/query.hpp"
#include "xpath/expression.hpp"

namespace statsreduce {

struct Measure {
  Aggregate aggregate;
  Expression expression;
  /// The measure whose tallies serve for it: itself, or for a mean the sum of the same values.
  std::size_t tallied_by = 0;

  /// If the measure can be taken one unit at a time below a base node that is a container: the nodes to take.
  /// That holds for a downward path, and for the sum or average of its `count()` or `sum()`.
  [[nodiscard]] const Expression* nodes_in_parts() const;
  /// It is such a `count()` or `sum()`.
  [[nodiscard]] bool is_total_of_parts() const { return nodes_in_parts() != nullptr && !expression.goes_down(); }

  [[nodiscard]] bool is_extreme() const { return aggregate.kind == Aggregate::min || aggregate.kind == Aggregate::max; }
  [[nodiscard]] bool is_quantile() const {
    return aggregate.kind == Aggregate::median || aggregate.kind == Aggregate::quantile;
  }
  /// A total can have shares.
  [[nodiscard]] bool is_total() const { return aggregate.kind == Aggregate::count || aggregate.kind == Aggregate::sum; }
  /// What it needs of values that are text.
  [[nodiscard]] Wanted wanted() const;
};

/// A mistake names the option.
Expression parse_option(std::string_view option, const std::string& text, const Namespaces& namespaces);

/// The nodes that `--base` and each `--where` select together.
Expression parse_base(const std::string& base, std::span<const std::string> where, const Namespaces& namespaces);

/// A query, parsed and checked as far as can be done without data.
struct QueryPlan {
  explicit QueryPlan(Query asked);

  Query query;
  Expression base;
  std::vector<Expression> dimensions;
  std::vector<Measure> measures;
  std::vector<CommonSteps> common_steps;  ///< Of any two dimensions.
  std::optional<std::size_t> sort_by;     ///< A measure; nothing to sort by key.
  std::size_t first_key = 0;              ///< The dimension that keys sort by first.
  std::vector<Expression> having;         ///< As columns.hpp says.

  /// The dimensions', and then the measures'.
  [[nodiscard]] std::vector<std::string> column_names() const;

  [[nodiscard]] NumberRule number_rule() const {
    return {query.decimal_comma, query.skip_non_numeric, query.thousands};
  }

  /// The base, the dimensions and the measures each have a log of conversions, numbered in that order.
  [[nodiscard]] std::size_t logs() const { return 1 + dimensions.size() + measures.size(); }
  [[nodiscard]] static std::size_t log_of_dimension(std::size_t dimension) { return 1 + dimension; }
  [[nodiscard]] std::size_t log_of_measure(std::size_t measure) const { return 1 + dimensions.size() + measure; }

  template <class Test>
  [[nodiscard]] bool contains(const Test& test) const {
    bool found = base.contains(test);
    for (const Expression& dimension : dimensions) found = found || dimension.contains(test);
    for (const Measure& measure : measures) found = found || measure.expression.contains(test);
    return found;
  }

  template <class Visit>
  void for_each_part(const Visit& visit) const {
    std::ignore = contains([&](const Expression& part) {
      visit(part);
      return false;
    });
  }

  [[nodiscard]] bool reads_text_nodes() const;
  [[nodiscard]] bool reads_attributes() const;
  /// `$line` or `$offset`.
  [[nodiscard]] bool reads_places() const;
};

}  // namespace statsreduce
