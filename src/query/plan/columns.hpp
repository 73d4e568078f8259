#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "xpath/expression.hpp"

// The columns of an answer: their names, and how `--sort` and `--having` refer to them.

namespace statsreduce {

struct QueryPlan;

/// `EXPR as NAME`. Without a name, both are all of the text.
struct Named {
  std::string expression;
  std::string name;
  bool has_name = false;
};
Named split_name(const std::string& text);

struct AnswerColumn {
  enum Kind { dimension, measure };
  Kind kind;
  std::size_t index;
};

/// By its name, by any spelling of what it computes or, for the first of its kind, by a word such as `sum`.
std::optional<AnswerColumn> find_column(const QueryPlan& plan, std::string_view text);

/// A condition on an element that has each column in an attribute.
Expression parse_having(const QueryPlan& plan, const std::string& text);
std::string attribute_name(AnswerColumn column);

}  // namespace statsreduce
