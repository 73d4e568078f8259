#pragma once

#include <stdexcept>
#include <string_view>
#include <vector>

// The syntax of XPath 1.0, with no meaning yet.

namespace statsreduce {

/// A part of an expression, as it is written.
struct Syntax {
  enum class Kind {
    number,
    literal,
    variable,
    call,  ///< A function name, and then its arguments.
    function_name,
    filter,  ///< A number, literal, variable, call or bracketed expression, and then its predicates.
    predicate,
    path,  ///< A filter, slashes and steps, as they come.
    slashes,
    step,  ///< Those of the next five that it has, and then its predicates.
    dots,
    axis_name,
    attribute_sign,
    type_test,
    name_test,
    negation,
    chain,  ///< Operands of one precedence, with a sign between each two. It may have just one.
    sign,
  };

  Kind kind = Kind::chain;
  std::string_view text;  ///< A part of the parsed text. It may end with blanks.
  std::vector<Syntax> children;
};

/// What is missing or wrong, and where in the parsed text.
class GrammarError : public std::runtime_error {
 public:
  GrammarError(const char* where, const std::string& cause) : std::runtime_error(cause), at(where) {}
  const char* at;
};

/// Throws `GrammarError`.
Syntax parse_syntax(std::string_view text);

}  // namespace statsreduce
