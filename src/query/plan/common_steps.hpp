#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "xpath/expression.hpp"

namespace statsreduce {

/// Where two expressions may pass through the same elements. If those are several, values of different ones would be
/// paired: `--by i/@a --by i/@b` would make up combinations that no `i` has.
struct CommonSteps {
  Expression steps;
  /// If the second expression takes other steps. Then the elements that both reach count.
  std::optional<Expression> other_steps;
  std::string problem;  ///< With the rewrite.
  /// The steps lead to the ancestors of the values. Those of one line of descent do not count as several.
  bool of_ancestors = false;
};

/// For two dimensions of a query on `base`. Steps are compared by what they mean, and not by their spelling.
std::vector<CommonSteps> find_common_steps(const Expression& base, const Expression& first, const Expression& second);

/// The same for the elements that `//` passes without naming them, as in `--by .//sku --by .//qty`.
std::vector<CommonSteps> find_common_ancestors(const Expression& first, const Expression& second);

/// Steps as XPath.
std::string source_of(std::span<const PathStep> steps);

}  // namespace statsreduce
