#include "xpath/expression.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/value.hpp"

namespace statsreduce {
namespace {

/// Whether its values are those of nodes, which are trimmed unless that would lose a match.
bool gives_node_values(const Expression& side) {
  return side.type == Type::nodes || (side.operation == Operation::string && gives_node_values(side.arguments[0]));
}

bool is_trimmed_literal(const Expression& side) {
  return side.operation == Operation::text_literal && trim(side.text) == side.text;
}

/// With or without marks between thousands, and whatever the decimal mark.
bool may_be_number(std::string_view text) {
  const auto reads = [&](const char* thousands, bool comma) { return NumberRule{comma, false, thousands}.read(text); };
  return reads("", true) || reads(",", false) || reads(".", true);
}

}  // namespace

bool PathStep::operator==(const PathStep& other) const {
  const bool same_namespace = uri ? uri == other.uri : !other.uri && prefix == other.prefix;
  return axis == other.axis && test == other.test && name == other.name && same_namespace &&
         predicates == other.predicates;
}

bool Expression::operator==(const Expression& other) const {
  return operation == other.operation && number == other.number && text == other.text && absolute == other.absolute &&
         arguments == other.arguments && steps == other.steps;
}

bool Expression::reads_position() const {
  return operation == Operation::last || operation == Operation::position ||
         std::ranges::any_of(arguments, &Expression::reads_position);
}

bool Expression::is_bare_step(Axis axis) const {
  return operation == Operation::path && !absolute && arguments.empty() && steps.size() == 1 &&
         steps[0] == PathStep{.axis = axis};
}

bool Expression::goes_down() const {
  if (operation == Operation::union_of) return std::ranges::all_of(arguments, &Expression::goes_down);
  return operation == Operation::path && !absolute && arguments.empty() &&
         std::ranges::all_of(steps, is_downward, &PathStep::axis);
}

bool Expression::stays_below() const {
  if (operation == Operation::union_of) return std::ranges::all_of(arguments, &Expression::stays_below);
  bool below = false;
  return operation == Operation::path && !absolute && arguments.empty() &&
         std::ranges::all_of(steps, [&](const PathStep& step) {
           below = below || step.axis == Axis::child || step.axis == Axis::descendant;
           return is_downward(step.axis) || (below && is_among_siblings(step.axis));
         });
}

std::optional<Equality> as_equality(const Expression& condition) {
  if (condition.operation != Operation::equal) return std::nullopt;
  const Expression& path = condition.arguments[0];
  const Expression& literal = condition.arguments[1];
  if (path.operation != Operation::path || !is_trimmed_literal(literal)) return std::nullopt;
  return Equality{&path, literal.text, condition.compared == Compared::texts};
}

std::string Equality::key_attribute() const {
  if (!by_spelling || path->steps.size() != 1 || !path->goes_down()) return "";
  const PathStep& step = path->steps[0];
  const bool plain = step.axis == Axis::attribute && step.test == PathStep::named && step.prefix.empty() && !step.uri &&
                     step.predicates.empty();
  return plain && is_key_attribute('@' + step.name) ? '@' + step.name : "";
}

bool is_likely_year(const Expression& side) {
  return side.operation == Operation::text_literal && side.text.size() == 4 && is_all_digits(side.text) &&
         side.text >= "1900" && side.text < "2100";
}

Compared choose_comparison(const Expression& comparison) {
  const auto has = [&](Type type) {
    return std::ranges::find(comparison.arguments, type, &Expression::type) != comparison.arguments.end();
  };
  const bool equality = is_equality(comparison.operation);
  if (has(Type::truth) && (equality || has(Type::nodes))) return Compared::truths;
  if (has(Type::numbers) || has(Type::truth)) return Compared::numbers;
  const auto literal = std::ranges::find(comparison.arguments, Operation::text_literal, &Expression::operation);
  if (literal == comparison.arguments.end()) return equality ? Compared::texts_or_times : Compared::numbers_or_times;
  if (equality) return read_time_or_part(literal->text) ? Compared::texts_or_times : Compared::texts;
  if (may_be_number(trim(literal->text))) return Compared::numbers_or_times;
  return read_time_or_part(trim(literal->text)) ? Compared::times : Compared::texts;
}

Wanted wanted_of(const Expression& comparison, const Expression& side) {
  if (comparison.compared == Compared::numbers) return Wanted::number;
  if (comparison.compared == Compared::times) return Wanted::time;
  if (comparison.compared == Compared::numbers_or_times) return Wanted::comparable;
  const Expression& other = comparison.arguments[&side == comparison.arguments.data() ? 1 : 0];
  if (comparison.compared == Compared::texts_or_times && other.operation == Operation::text_literal &&
      side.operation != Operation::text_literal && (!may_be_number(other.text) || is_likely_year(other))) {
    return Wanted::equal_to_time;
  }
  const bool other_is_trimmed = gives_node_values(other) || is_trimmed_literal(other);
  return gives_node_values(side) && !other_is_trimmed ? Wanted::text_as_written : Wanted::text;
}

Wanted wanted_of_subject(const Expression& call) {
  const bool blanks_matter = call.operation == Operation::contains && !is_trimmed_literal(call.arguments[1]);
  return blanks_matter ? Wanted::text_as_written : Wanted::text;
}

}  // namespace statsreduce
