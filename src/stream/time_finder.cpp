#include "stream/time_finder.hpp"

#include "scan/decode.hpp"

namespace statsreduce {
namespace {

enum Role : std::uint8_t { other, base, time };

bool has_name(const PathStep& step, const Path& path) {
  const std::string_view name = std::string_view(path.name).substr(path.is_attribute() ? 1 : 0);
  return path.depth > 0 && path.is_attribute() == (step.axis == Axis::attribute) &&
         (step.test == PathStep::any_name || path.local_hash == step.name_hash) &&
         (step.prefix.empty() || name.starts_with(step.prefix + ':'));
}

/// Whether child, descendant and attribute steps lead to `path` from a node for which `is_start` holds.
template <class IsStart>
bool leads_to(std::span<const PathStep> steps, const Path& path, const IsStart& is_start) {
  if (steps.empty()) return is_start(path);
  if (!has_name(steps.back(), path)) return false;
  for (const Path* above = path.parent; above != nullptr;
       above = steps.back().axis == Axis::descendant ? above->parent : nullptr) {
    if (leads_to(steps.first(steps.size() - 1), *above, is_start)) return true;
  }
  return false;
}

}  // namespace

std::optional<TimeFinder> TimeFinder::of(const StreamPlan& plan, std::string_view record) {
  const Expression& path = plan.time();
  if (!plan.is_self_contained() || plan.unfiltered.steps.back().name != record || path.operation != Operation::path ||
      !path.goes_down())
    return std::nullopt;
  std::string key_attribute;
  std::string key;
  const std::size_t keyed_step = path.steps.size() - (path.steps.back().axis == Axis::attribute ? 2 : 1);
  for (std::size_t i = 0; i < path.steps.size(); ++i) {
    const PathStep& step = path.steps[i];
    if (step.test > PathStep::any_name || step.uri || step.axis == Axis::self || step.axis == Axis::descendant_or_self)
      return std::nullopt;
    if (step.predicates.empty()) continue;
    const auto equality =
        i == keyed_step && step.predicates.size() == 1 ? as_equality(step.predicates[0]) : std::nullopt;
    if (!equality || !is_key_attribute(equality->first->source)) return std::nullopt;
    key_attribute = equality->first->source;
    key = equality->second;
  }
  return TimeFinder(plan, key_attribute, key);
}

bool TimeFinder::prepare(Step& step) const {
  for (const Op& op : step.ops) {
    Path& path = *op.path;
    // A piece starts below containers that no step opens, so ancestors are judged by name and not by their role.
    const auto is_base = [&](const Path& one) {
      return leads_to(plan_->unfiltered.steps, one, [](const Path& start) { return start.depth == 0; });
    };
    path.role = is_base(path) ? base : leads_to(plan_->time().steps, path, is_base) ? time : other;
    for (const Path* above = path.parent; path.role == base && above != nullptr; above = above->parent) {
      if (above->named_record) return false;
    }
  }
  return true;
}

bool TimeFinder::is_base(const Unit& unit) { return unit.path->role == base; }

std::optional<Time> TimeFinder::time_of(const Scanner& scanner, const Unit& unit) {
  const std::span<const Token> tape = scanner.tape();
  const auto text_of = [&](const Token& token) {
    return std::string_view(scanner.window().data() + token.begin, token.end - token.begin);
  };
  const Token* found = nullptr;
  for (std::size_t i = unit.first.token + 1; i <= unit.last.token; ++i) {
    const Step& step = *tape[i].step;
    if (step.field == nullptr || step.field->role != time) continue;
    if (!key_attribute_.empty()) {
      if (step.key == nullptr || step.key->name != key_attribute_) return std::nullopt;
      if (text_of(tape[i - 1]) != key_ && trim(decode(text_of(tape[i - 1]), Quoting::attribute, scratch_)) != key_)
        continue;
    }
    if (std::exchange(found, &tape[i]) != nullptr) return std::nullopt;
  }
  return found != nullptr ? to_time(text_of(*found)) : std::nullopt;
}

}  // namespace statsreduce
