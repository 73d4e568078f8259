#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace re2 {
class RE2;
}

namespace statsreduce {

enum class Axis : std::uint8_t {
  child,
  descendant,
  descendant_or_self,
  self,
  attribute,
  parent,
  ancestor,
  ancestor_or_self,
  following_sibling,
  preceding_sibling,
  following,
  preceding,
};

constexpr bool is_downward(Axis axis) { return axis <= Axis::attribute; }

/// `texts` and `numbers` can have any number of items: a function of several nodes gives one result for each.
enum class Type : std::uint8_t { nodes, texts, numbers, truth };

enum class Operation : std::uint8_t {
  // Leaves and paths
  number_literal,
  text_literal,
  file,
  site,
  path,
  filter,
  union_of,
  // Operators
  logical_or,
  logical_and,
  equal,
  not_equal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  add,
  subtract,
  multiply,
  divide,
  modulo,
  negate,
  // Functions
  last,
  position,
  count,
  local_name,
  namespace_uri,
  name,
  string,
  concat,
  starts_with,
  ends_with,
  contains,
  substring_before,
  substring_after,
  substring,
  string_length,
  normalize_space,
  translate,
  boolean,
  logical_not,
  always,
  never,
  lang,
  number,
  sum,
  floor,
  ceiling,
  round,
  tokenize,
  matches,
  extract,
  lower_case,
  string_join,
  coalesce,
  seconds,
};

/// XPath does not count these among the attributes. `written` is an element's name, or `@name`.
constexpr bool is_namespace_declaration(std::string_view written) {
  return written == "@xmlns" || written.starts_with("@xmlns:");
}

struct Expression;

struct PathStep {
  enum Test : std::uint8_t { named, any_name, text, any_node };

  Axis axis = Axis::child;
  Test test = any_node;
  std::string name;  ///< Local.
  std::uint64_t name_hash = 0;
  std::string prefix;
  std::optional<std::string> uri;  ///< If `--ns` binds the prefix. Else the prefix must be the file's own.
  std::vector<Expression> predicates;
  bool positional = false;  ///< A predicate depends on the node's position.
  std::string source;       ///< As written.

  /// Whether an element of this name, or an attribute `@name`, passes the test. `uri` is left to the caller.
  [[nodiscard]] bool matches(std::string_view written) const {
    if (test == text || is_namespace_declaration(written)) return false;
    if (test == any_node) return true;
    if (written.starts_with('@') != (axis == Axis::attribute)) return false;
    if (axis == Axis::attribute) written.remove_prefix(1);
    if (!prefix.empty() && !uri && !(written.starts_with(prefix) && written.find(':') == prefix.size())) return false;
    return test == any_name || written == name || local_name(written) == name;
  }
};

struct Expression {
  Operation operation = Operation::number_literal;
  Type type = Type::numbers;
  std::string source;  ///< As written.
  double number = 0;
  std::string text;
  std::shared_ptr<const re2::RE2> pattern;

  /// A path starts at the root, at its one argument, or else at the context node. A filter is its one argument, and
  /// the predicates of its one step.
  std::vector<Expression> arguments;
  bool absolute = false;
  std::vector<PathStep> steps;

  /// Whether it selects only nodes at or below the context node, along steps that one unit at a time can follow.
  [[nodiscard]] bool goes_down() const;

  /// Whether `test` holds for it, or for any expression inside it.
  template <class Test>
  [[nodiscard]] bool contains(const Test& test) const {
    bool found = test(*this);
    for (const Expression& argument : arguments) found = found || argument.contains(test);
    for (const PathStep& step : steps) {
      for (const Expression& predicate : step.predicates) found = found || predicate.contains(test);
    }
    return found;
  }
};

using Namespaces = std::map<std::string, std::string>;

/// A mistake is an `Error` that shows the text with a mark under the place.
Expression parse_expression(std::string_view text, const Namespaces& namespaces = {});

/// The parts of a condition that must all hold.
std::vector<const Expression*> conjuncts_of(const PathStep& step);

/// For `path = 'literal'`, either way round: the path and the literal.
std::optional<std::pair<const Expression*, std::string_view>> as_equality(const Expression& condition);

/// Whether `<` and its like compare text here: one side is a literal that is not a number.
bool compares_text(const Expression& comparison);

}  // namespace statsreduce
