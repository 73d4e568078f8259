#include "xpath/normalise.hpp"

#include <algorithm>

namespace statsreduce {
namespace {

using enum Operation;

bool is_literal(const Expression& part) { return part.operation == number_literal || part.operation == text_literal; }

/// Sets `is_constant`, from the leaves up.
void mark_constants(Expression& expression) {
  for (Expression& argument : expression.arguments) mark_constants(argument);
  for (PathStep& step : expression.steps) std::ranges::for_each(step.predicates, mark_constants);
  const Operation operation = expression.operation;
  const bool starts_here = operation == path && !expression.absolute && expression.arguments.empty();
  const bool reads_context = starts_here || operation == file || operation == site || operation == line ||
                             operation == offset || operation == last || operation == position || operation == lang;
  expression.is_constant = !reads_context && std::ranges::all_of(expression.arguments, &Expression::is_constant);
}

Expression applied(Operation function, Expression argument, std::string source) {
  Expression call{.operation = function, .type = Type::truth, .source = std::move(source)};
  call.arguments.push_back(std::move(argument));
  return call;
}

/// For the same comparison with its sides swapped.
Operation mirrored(Operation comparison) {
  switch (comparison) {
    case less: return greater;
    case less_or_equal: return greater_or_equal;
    case greater: return less;
    case greater_or_equal: return less_or_equal;
    default: return comparison;
  }
}

Expression normal_comparison(Expression comparison) {
  Expression& left = comparison.arguments[0];
  Expression& right = comparison.arguments[1];
  if ((is_literal(left) && !is_literal(right)) || (left.operation == last && right.operation == position)) {
    std::swap(left, right);
    comparison.operation = mirrored(comparison.operation);
  }
  if (left.operation != count || left.arguments[0].type != Type::nodes || right.operation != number_literal)
    return comparison;
  const auto is = [&](Operation sign, double limit) { return comparison.operation == sign && right.number == limit; };
  if (is(greater, 0) || is(not_equal, 0) || is(greater_or_equal, 1))
    return applied(boolean, std::move(left.arguments[0]), comparison.source);
  if (is(equal, 0) || is(less, 1)) return applied(logical_not, std::move(left.arguments[0]), comparison.source);
  return comparison;
}

/// `boolean` of an argument that is already normal.
Expression as_truth(Expression argument, std::string source) {
  if (argument.type == Type::truth) return argument;
  return applied(boolean, std::move(argument), std::move(source));
}

/// Adds a normal condition, as no predicate, as one or as several.
void add_predicate(Expression condition, std::vector<Expression>& predicates) {
  if (condition.operation == always) return;
  if (condition.operation == logical_and && !condition.reads_position()) {
    // A number alone would be a position.
    for (Expression& part : condition.arguments) {
      std::string source = part.source;
      add_predicate(as_truth(std::move(part), std::move(source)), predicates);
    }
    return;
  }
  const bool unwraps = condition.operation == boolean && condition.arguments[0].type != Type::numbers;
  const bool names_position =
      condition.operation == equal && condition.arguments[0].operation == position &&
      (condition.arguments[1].operation == number_literal || condition.arguments[1].operation == last);
  predicates.push_back(std::move(unwraps || names_position ? condition.arguments.back() : condition));
}

Expression normal_form(Expression expression);

void normalise_predicates(PathStep& step) {
  for (Expression& condition : std::exchange(step.predicates, {}))
    add_predicate(normal_form(std::move(condition)), step.predicates);
  step.positional = std::ranges::any_of(step.predicates, &Expression::is_positional);
}

bool is_any_node_on(const PathStep& step, Axis axis) { return step.axis == axis && step.test == PathStep::any_node; }

/// Appends a step whose predicates are normal, or folds it into the step before.
void add_step(PathStep step, std::vector<PathStep>& steps) {
  if (is_any_node_on(step, Axis::self) && step.predicates.empty()) return;
  if (!steps.empty() && !step.positional) {
    PathStep& before = steps.back();
    if (is_any_node_on(step, Axis::self) && !before.source.empty()) {
      for (Expression& predicate : step.predicates) {
        before.source += '[' + predicate.source + ']';
        before.predicates.push_back(std::move(predicate));
      }
      return;
    }
    if (is_any_node_on(before, Axis::descendant_or_self) && before.predicates.empty() && step.axis == Axis::child) {
      steps.pop_back();
      step.axis = Axis::descendant;
    }
  }
  steps.push_back(std::move(step));
}

bool finds_text(const PathStep& step, const PathStep* next) {
  const bool can_reach_text = step.axis != Axis::attribute && step.axis != Axis::self && !is_upward(step.axis);
  if (step.test == PathStep::text) return step.axis != Axis::attribute;
  // A text node has nothing below it, so it adds nothing to a step that goes down next.
  const bool goes_down_next =
      next != nullptr && step.predicates.empty() &&
      (next->axis == Axis::child || next->axis == Axis::attribute || next->axis == Axis::descendant);
  return step.test == PathStep::any_node && can_reach_text && !goes_down_next;
}

/// For a path or a filter whose parts are normal.
Expression normal_path(Expression whole) {
  if (whole.operation == filter && whole.steps[0].predicates.empty()) return std::move(whole.arguments[0]);
  const bool continues_a_path = !whole.arguments.empty() && whole.arguments[0].operation == path;
  if (whole.operation == filter && (whole.steps[0].positional || !continues_a_path)) return whole;
  std::vector<PathStep> steps;
  if (continues_a_path) {
    Expression start = std::move(whole.arguments[0]);
    whole.operation = path;
    whole.absolute = start.absolute;
    whole.arguments = std::move(start.arguments);
    for (PathStep& step : start.steps) add_step(std::move(step), steps);
  }
  for (PathStep& step : whole.steps) add_step(std::move(step), steps);
  if (steps.empty() && !whole.arguments.empty()) return std::move(whole.arguments[0]);
  if (steps.empty() && !whole.absolute) steps.push_back({.axis = Axis::self, .source = "."});
  for (std::size_t i = 0; i < steps.size(); ++i)
    steps[i].finds_text = finds_text(steps[i], i + 1 < steps.size() ? &steps[i + 1] : nullptr);
  whole.steps = std::move(steps);
  return whole;
}

Expression normal_form(Expression expression) {
  for (Expression& argument : expression.arguments) argument = normal_form(std::move(argument));
  for (PathStep& step : expression.steps) normalise_predicates(step);
  const Operation operation = expression.operation;
  if (operation == path || operation == filter) return normal_path(std::move(expression));
  if (is_comparison(operation)) return normal_comparison(std::move(expression));
  if (expression.arguments.size() != 1) return expression;
  Expression& argument = expression.arguments[0];
  if (operation == boolean) return as_truth(std::move(argument), expression.source);
  if (operation == logical_not && argument.operation == logical_not)
    return as_truth(std::move(argument.arguments[0]), expression.source);
  if (operation == logical_not && argument.operation == boolean)
    return applied(logical_not, std::move(argument.arguments[0]), expression.source);
  if (operation == negate && argument.operation == number_literal)
    return {
        .operation = number_literal, .type = Type::numbers, .source = expression.source, .number = -argument.number};
  return expression;
}

}  // namespace

Expression normalised(Expression expression) {
  expression = normal_form(std::move(expression));
  mark_constants(expression);
  return expression;
}

}  // namespace statsreduce
