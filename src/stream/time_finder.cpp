#include "stream/time_finder.hpp"

#include "base/value.hpp"
#include "xml/decode.hpp"
#include "xpath/vocabulary.hpp"

namespace statsreduce {
namespace {

/// What a path is to the query.
struct Roles {
  bool base, time, key, number;
};

Roles& roles_of(Path& path) { return path.attachment.as<Roles>(); }

bool is_literal(const Expression& part) {
  return part.operation == Operation::number_literal || part.operation == Operation::text_literal;
}

bool is_number_or_absent(std::string_view raw) {
  const ValueKind kind = parse_value(trim(raw)).kind;
  return kind == ValueKind::number || kind == ValueKind::blank || kind == ValueKind::missing;
}

/// Whether child, descendant and attribute steps lead to `path` from a node for which `is_start` holds.
template <class IsStart>
bool leads_to(std::span<const PathStep> steps, const Path& path, const IsStart& is_start) {
  if (steps.empty()) return is_start(path);
  if (path.depth == 0 || !steps.back().matches(path.name)) return false;
  for (const Path* above = path.parent; above != nullptr;
       above = steps.back().axis == Axis::descendant ? above->parent : nullptr) {
    if (leads_to(steps.first(steps.size() - 1), *above, is_start)) return true;
  }
  return false;
}

}  // namespace

std::optional<TimeFinder::Field> TimeFinder::Field::of(const Expression& path) {
  if (path.operation != Operation::path || !path.goes_down()) return std::nullopt;
  Field field{path.steps, {}, {}};
  const std::size_t keyed_step = path.steps.size() - (path.steps.back().axis == Axis::attribute ? 2 : 1);
  for (std::size_t i = 0; i < path.steps.size(); ++i) {
    const PathStep& step = path.steps[i];
    if (!step.tests_name() || step.uri || step.axis == Axis::self || step.axis == Axis::descendant_or_self)
      return std::nullopt;
    if (step.predicates.empty()) continue;
    const auto equality =
        i == keyed_step && step.predicates.size() == 1 ? as_equality(step.predicates[0]) : std::nullopt;
    if (!equality || equality->key_attribute().empty()) return std::nullopt;
    field.key_attribute = equality->key_attribute();
    field.key = equality->literal;
  }
  return field;
}

std::optional<TimeFinder> TimeFinder::of(const StreamPlan& plan, std::string_view record, bool one_key) {
  const std::optional<Field> times = Field::of(plan.time());
  if (!plan.is_self_contained() || plan.unfiltered.steps.back().name != record || !times) return std::nullopt;
  // What these options do to each value is counted, and so each must be converted.
  const NumberRule rule = plan.query.number_rule();
  if (rule.skip_non_numeric || rule.decimal_comma) return std::nullopt;
  TimeFinder finder(plan, *times);
  if (one_key) finder.key_ = Field::of(plan.key());
  if ((one_key && !finder.key_) || plan.query.contains([&](const Expression& part) { return !finder.watch(part); }))
    return std::nullopt;
  return finder;
}

bool TimeFinder::watch(const Expression& part) {
  const Operation operation = part.operation;
  if (operation == Operation::parse_date) return false;
  if (is_comparison(operation)) {
    return std::ranges::all_of(part.arguments, [&](const Expression& side) {
      if (part.compared == Compared::truths || !needs_conversion(wanted_of(part, side))) return true;
      if (part.compared != Compared::numbers && part.compared != Compared::numbers_or_times) return false;
      if (side.type == Type::numbers || side.type == Type::truth) return true;
      if (side.operation == Operation::text_literal) return parse_value(trim(side.text)).kind == ValueKind::number;
      if (side.operation != Operation::path || side.steps.empty() || side.steps.back().test != PathStep::named)
        return false;
      numbers_.push_back(&side.steps.back());
      return true;
    });
  }
  if (part.type == Type::numbers)  // the others convert text, or need a single value
    return is_literal(part) || operation == Operation::last || operation == Operation::position ||
           operation == Operation::count;
  // A function may take several values from its first argument, and no other.
  return !is_function(operation) || std::ranges::all_of(part.arguments, [&](const Expression& argument) {
    return &argument == part.arguments.data() ||
           (operation == Operation::substring ? argument.operation == Operation::number_literal : is_literal(argument));
  });
}

void TimeFinder::prepare(Transition& transition) {
  // A piece starts below containers that no transition opens, so ancestors are judged by name and not by their role.
  const auto is_base = [&](const Path& one) {
    return leads_to(plan_->unfiltered.steps, one, [](const Path& start) { return start.depth == 0; });
  };
  const auto is_number = [&](const Path& one) {
    return one.depth > 0 &&
           std::ranges::any_of(numbers_, [&](const PathStep* last) { return last->matches(one.name); });
  };
  const auto is_key = [&](const Path& one) { return key_ && leads_to(key_->steps, one, is_base); };
  for (const Op& op : transition.ops) {
    Path& path = *op.path;
    Roles& roles = roles_of(path);
    roles.base = is_base(path);
    roles.time = !roles.base && leads_to(time_.steps, path, is_base);
    roles.key = is_key(path);
    roles.number = is_number(path);
    // The value of an element with children is not one token.
    if (path.parent != nullptr && !path.is_attribute() && (is_number(*path.parent) || is_key(*path.parent)))
      usable_ = false;
    for (const Path* above = path.parent; roles.base && above != nullptr; above = above->parent) {
      if (above->named_record) usable_ = false;
    }
  }
}

bool TimeFinder::is_base(const Unit& unit) { return roles_of(*unit.path).base; }

std::optional<Time> TimeFinder::time_of(const Scanner& scanner, const Unit& unit) {
  const std::span<const Token> tape = scanner.tape();
  const auto text_of = [&](const Token& token) {
    return std::string_view(scanner.window().data() + token.begin, token.end - token.begin);
  };
  const Token* found = nullptr;
  const Token* found_key = nullptr;
  for (std::size_t i = unit.first.token + 1; i <= unit.last.token; ++i) {
    const Transition& transition = *tape[i].transition;
    if (transition.field == nullptr) continue;
    // Returns whether the field still has at most one value, for certain.
    const auto take = [&](const Field& field, const Token*& value) {
      if (!field.key_attribute.empty()) {
        if (transition.key == nullptr || transition.key->name != field.key_attribute) return false;
        const std::string_view written = text_of(tape[i - 1]);
        if (written != field.key && trim(decode(written, Quoting::attribute, scratch_)) != field.key) return true;
      }
      return std::exchange(value, &tape[i]) == nullptr;
    };
    const Roles roles = roles_of(*transition.field);
    if (roles.time && !take(time_, found)) return std::nullopt;
    if (roles.key && key_ && !take(*key_, found_key)) return std::nullopt;
    if (roles.number && !is_number_or_absent(text_of(tape[i]))) return std::nullopt;
  }
  return found != nullptr ? to_time(text_of(*found)) : std::nullopt;
}

}  // namespace statsreduce
