#include "tree/projection.hpp"

#include <algorithm>

namespace statsreduce {

Projection Projection::everything(TextNodes texts) {
  Projection all;
  all.texts_ = texts;
  all.all_elements_ = true;
  all.all_attributes_ = true;
  return all;
}

Projection::Selectors Projection::add(const Expression& expression, const Selectors& from) {
  const Operation operation = expression.operation;
  reads_namespaces_ |= operation == Operation::namespace_uri;
  reads_language_ |= operation == Operation::lang;
  reads_lines_ |= operation == Operation::line;
  if (operation == Operation::path || operation == Operation::filter) {
    Selectors selected = expression.absolute ? Selectors() : from;
    if (!expression.arguments.empty()) selected = add(expression.arguments[0], from);
    for (const PathStep& step : expression.steps) selected = add_step(step, selected);
    return selected;
  }
  Selectors either;
  bool may_be_any = false;
  for (const Expression& argument : expression.arguments) {
    const Selectors selected = add(argument, from);
    may_be_any |= selected.empty();
    either.insert(either.end(), selected.begin(), selected.end());
  }
  return may_be_any ? Selectors() : either;
}

Projection::Selectors Projection::add_step(const PathStep& step, const Selectors& from) {
  reads_namespaces_ |= step.uri.has_value();
  if (step.finds_text) texts_ = TextNodes::xpath;
  // Without their parents, siblings could not be told from cousins.
  all_elements_ |= is_among_siblings(step.axis);
  Selectors selected = from;
  if (step.axis != Axis::self) {
    const bool goes_one_down = step.axis == Axis::child || step.axis == Axis::attribute;
    selected = {selectors_.size()};
    selectors_.push_back({&step, goes_one_down ? from : Selectors()});
  }
  for (const Expression& predicate : step.predicates) add(predicate, selected);
  return selected;
}

bool Projection::selects(const Selector& selector, const Path& path) const {
  const PathStep& step = *selector.step;
  if (step.test == PathStep::named && step.name_hash != path.local_hash) return false;
  if (path.is_attribute() != (step.axis == Axis::attribute) || !step.matches(path.name)) return false;
  // What is above a fragment's root is not known.
  if (selector.of_parent.empty() || path.parent->depth == 0) return true;
  return std::ranges::any_of(selector.of_parent,
                             [&](std::size_t above) { return selects(selectors_[above], *path.parent); });
}

bool Projection::keeps(const Path& path) const {
  const auto is_selected = [&] {
    return std::ranges::any_of(selectors_, [&](const Selector& selector) { return selects(selector, path); });
  };
  const bool inherits = reads_namespaces_ || reads_language_;
  if (!path.is_attribute()) return all_elements_ || inherits || texts_ != TextNodes::none || is_selected();
  if (all_attributes_ || (reads_namespaces_ && is_namespace_declaration(path.name))) return true;
  if (reads_language_ && path.name == "@xml:lang") return true;
  return is_selected() && (path.parent->depth == 0 || keeps(*path.parent));
}

}  // namespace statsreduce
