#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "xml/names.hpp"
#include "xpath/conversion.hpp"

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

/// Any number of levels down.
constexpr bool is_deep(Axis axis) { return axis == Axis::descendant || axis == Axis::descendant_or_self; }
/// It stays at or below where it starts.
constexpr bool is_downward(Axis axis) {
  return axis == Axis::child || axis == Axis::attribute || axis == Axis::self || is_deep(axis);
}
constexpr bool is_upward(Axis axis) {
  return axis == Axis::parent || axis == Axis::ancestor || axis == Axis::ancestor_or_self;
}
/// Positions count against document order.
constexpr bool is_backward(Axis axis) {
  return is_upward(axis) || axis == Axis::preceding_sibling || axis == Axis::preceding;
}
constexpr bool is_sideways(Axis axis) { return !is_downward(axis) && !is_upward(axis); }
constexpr bool is_among_siblings(Axis axis) {
  return axis == Axis::following_sibling || axis == Axis::preceding_sibling;
}

/// `texts` and `numbers` can have any number of items: a function of several nodes gives one result for each.
enum class Type : std::uint8_t { nodes, texts, numbers, truth };

enum class Operation : std::uint8_t {
  // Constants and paths
  number_literal,
  text_literal,
  file,
  site,
  line,
  offset,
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
  parse_date,
  absolute_value,
  minimum,
  maximum,
  average,
  distinct_values,
  upper_case,
  replace,
  choose,  ///< `if`
  is_number,
  is_date,
  year,
  month,
};

constexpr bool is_equality(Operation operation) {
  return operation == Operation::equal || operation == Operation::not_equal;
}
constexpr bool is_comparison(Operation operation) {
  return is_equality(operation) || operation == Operation::less || operation == Operation::less_or_equal ||
         operation == Operation::greater || operation == Operation::greater_or_equal;
}

constexpr bool reads_name(Operation operation) {
  return operation == Operation::local_name || operation == Operation::namespace_uri || operation == Operation::name;
}

/// What a comparison takes its two sides for.
enum class Compared : std::uint8_t {
  truths,
  numbers,           ///< One side is a number.
  texts,             ///< One side is a literal that is neither a number nor a time.
  texts_or_times,    ///< Any other `=` or `!=`.
  times,             ///< `<` and its like, with a literal date.
  numbers_or_times,  ///< Any other `<` or its like. The values decide.
};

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
  bool finds_text = false;  ///< It can select text nodes, and they matter to what follows.
  std::string source;       ///< As written.

  /// Whatever their spelling.
  bool operator==(const PathStep& other) const;

  [[nodiscard]] bool tests_name() const { return test == named || test == any_name; }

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
  Number number;
  std::string text;  ///< A literal, a pattern, or the format of `parse-date`.
  Compared compared = Compared::numbers;
  std::shared_ptr<const re2::RE2> pattern;

  /// A path starts at the root, at its one argument, or else at the context node. A filter is its one argument, and
  /// the predicates of its one step.
  std::vector<Expression> arguments;
  bool absolute = false;
  std::vector<PathStep> steps;
  bool is_constant = false;  ///< Within one document, it is the same from any context.

  /// Whatever their spelling.
  bool operator==(const Expression& other) const;

  /// As a predicate: whether it goes by a node's position.
  [[nodiscard]] bool is_positional() const { return type == Type::numbers || reads_position(); }
  [[nodiscard]] bool reads_position() const;

  /// Whether it is just one step along `axis` to any node, as `.` and `..` are.
  [[nodiscard]] bool is_bare_step(Axis axis) const;

  /// Whether it selects only nodes at or below the context node, along steps that one unit at a time can follow.
  [[nodiscard]] bool goes_down() const;
  /// The same, but it may also step sideways once it is below its context, as `key/following-sibling::*` does.
  [[nodiscard]] bool stays_below() const;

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

/// The tree is normal, as normalise.hpp says. A mistake is an `Error` that shows the text with a mark under the place.
Expression parse_expression(std::string_view text, const Namespaces& namespaces = {});
/// The same for mistakes of syntax alone.
void check_syntax(std::string_view text);

/// `path = 'literal'`, where the literal is trimmed as the path's values are.
struct Equality {
  const Expression* path;
  std::string_view literal;
  bool by_spelling;  ///< No other text equals the literal, as other spellings of a time would.

  [[nodiscard]] bool holds_for(std::string_view value) const {
    return by_spelling ? value == literal : is_same_value(value, literal, true);
  }

  /// `@k` of `@k = 'highway'`, if the summary keeps values by that key. Else empty.
  [[nodiscard]] std::string key_attribute() const;
};
std::optional<Equality> as_equality(const Expression& condition);

/// A literal such as `"2015"`, which is a number too.
bool is_likely_year(const Expression& side);

Compared choose_comparison(const Expression& comparison);

/// What a comparison of anything but truths needs of the values of one of its sides.
Wanted wanted_of(const Expression& comparison, const Expression& side);

/// The same for the first argument of a test of text, such as `contains`.
Wanted wanted_of_subject(const Expression& call);

}  // namespace statsreduce
