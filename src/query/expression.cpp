#include "query/expression.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/value.hpp"

namespace statsreduce {
namespace {

void add_conjuncts(const Expression& condition, std::vector<const Expression*>& parts) {
  if (condition.operation != Operation::logical_and) return parts.push_back(&condition);
  for (const Expression& part : condition.arguments) add_conjuncts(part, parts);
}

}  // namespace

bool Expression::goes_down() const {
  if (operation == Operation::union_of) return std::ranges::all_of(arguments, &Expression::goes_down);
  return operation == Operation::path && !absolute && arguments.empty() &&
         std::ranges::all_of(steps, is_downward, &PathStep::axis);
}

std::vector<const Expression*> conjuncts_of(const PathStep& step) {
  std::vector<const Expression*> parts;
  for (const Expression& predicate : step.predicates) add_conjuncts(predicate, parts);
  return parts;
}

std::optional<std::pair<const Expression*, std::string_view>> as_equality(const Expression& condition) {
  if (condition.operation != Operation::equal) return std::nullopt;
  const bool literal_first = condition.arguments[0].operation == Operation::text_literal;
  const Expression& path = condition.arguments[literal_first ? 1 : 0];
  const Expression& literal = condition.arguments[literal_first ? 0 : 1];
  if (path.operation != Operation::path || literal.operation != Operation::text_literal) return std::nullopt;
  return std::pair(&path, trim(literal.text));
}

bool compares_text(const Expression& comparison) {
  const auto is = [&](Type type) {
    return std::ranges::find(comparison.arguments, type, &Expression::type) != comparison.arguments.end();
  };
  if (is(Type::numbers) || is(Type::truth)) return false;
  return comparison.operation <= Operation::not_equal ||
         std::ranges::any_of(comparison.arguments, [](const Expression& side) {
           return side.operation == Operation::text_literal && read_value(trim(side.text)).kind != ValueKind::number;
         });
}

}  // namespace statsreduce
