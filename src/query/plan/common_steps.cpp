#include "query/plan/common_steps.hpp"

#include <fmt/core.h>

namespace statsreduce {
namespace {

bool gives_one_for_each(const Expression& call) {
  switch (call.operation) {
    case Operation::union_of:
    case Operation::path:
    case Operation::number:
    case Operation::seconds:
    case Operation::year:
    case Operation::absolute_value:
    case Operation::string_length: return true;
    case Operation::filter: return !call.steps[0].positional;
    case Operation::string_join: return false;
    default: return call.type == Type::texts;
  }
}

/// The paths whose nodes each give a value of the expression.
void add_paths(const Expression& expression, std::vector<const Expression*>& paths) {
  if (!gives_one_for_each(expression)) return;
  if (expression.operation == Operation::path) paths.push_back(&expression);
  for (const Expression& argument : expression.arguments) add_paths(argument, paths);
}

/// The step of `//`.
bool passes_through(const PathStep& step) {
  return step.test == PathStep::any_node && step.axis == Axis::descendant_or_self;
}

/// In `//@a`, the step of `//` selects the elements that have the attribute.
bool may_select_several(const Expression& path, std::size_t index) {
  const PathStep& step = path.steps[index];
  if (passes_through(step)) return index + 1 < path.steps.size() && path.steps[index + 1].axis == Axis::attribute;
  if (step.axis == Axis::attribute) return step.test != PathStep::named;
  return step.axis != Axis::self && step.axis != Axis::parent;
}

bool may_select_the_same(const PathStep& one, const PathStep& other) {
  const bool other_names = one.test == PathStep::named && other.test == PathStep::named && one.name != other.name;
  return !other_names && (one.axis == Axis::attribute) == (other.axis == Axis::attribute);
}

Expression first_steps(const Expression& path, std::size_t count) {
  Expression start = path;
  start.steps.resize(count);
  if (passes_through(start.steps.back()) && count < path.steps.size()) {
    Expression has_attribute = parse_expression(".");
    has_attribute.steps = {path.steps[count]};
    start.steps.back().predicates.push_back(std::move(has_attribute));
  }
  return start;
}

std::size_t length_of_common_start(const Expression& one, const Expression& other) {
  if (one.absolute != other.absolute || one.arguments != other.arguments) return 0;
  auto end = std::ranges::mismatch(one.steps, other.steps).in1;
  while (end != one.steps.begin() && passes_through(end[-1])) --end;
  return static_cast<std::size_t>(end - one.steps.begin());
}

}  // namespace

std::string source_of(std::span<const PathStep> steps) {
  std::string text;
  for (const PathStep& step : steps) {
    const bool after_two_slashes = step.axis == Axis::descendant && !step.source.starts_with("descendant::");
    if (text.empty() && (after_two_slashes || step.source.empty())) text += '.';
    if (!text.empty()) text += after_two_slashes ? "//" : "/";
    text += step.source;
  }
  return text.empty() ? "." : text;
}

std::vector<CommonSteps> find_common_steps(const Expression& base, const Expression& first, const Expression& second) {
  std::vector<CommonSteps> shared;
  const auto add = [&](const Expression& one, std::size_t steps, const Expression& other, std::size_t other_steps,
                       bool same_steps) {
    const std::string element = source_of(std::span(one.steps).first(steps));
    std::string rewrite = fmt::format("make {} the base", element);
    if (&one == &first && &other == &second && one.arguments.empty() && !one.absolute && same_steps) {
      const std::string start = base.operation == Operation::union_of ? '(' + base.source + ')' : base.source;
      rewrite = fmt::format("write --base {} --by {} --by {}", shell_word(start + '/' + element),
                            shell_word(source_of(std::span(one.steps).subspan(steps))),
                            shell_word(source_of(std::span(other.steps).subspan(steps))));
    }
    shared.push_back(
        {first_steps(one, steps), same_steps ? std::nullopt : std::optional(first_steps(other, other_steps)),
         fmt::format("--by {0} and --by {1} both go through {2}, which repeats, so values of different {2} would be "
                     "paired. To count each with its own values, {3}",
                     first.source, second.source, element, rewrite)});
  };
  std::vector<const Expression*> ones;
  std::vector<const Expression*> others;
  add_paths(first, ones);
  add_paths(second, others);
  for (const Expression* one : ones) {
    for (const Expression* other : others) {
      const std::size_t common = length_of_common_start(*one, *other);
      if (common > 0) add(*one, common, *other, common, true);
      for (std::size_t i = common; i < one->steps.size(); ++i) {
        for (std::size_t j = common; j < other->steps.size(); ++j) {
          if (may_select_several(*one, i) && may_select_several(*other, j) &&
              may_select_the_same(one->steps[i], other->steps[j]))
            add(*one, i + 1, *other, j + 1, false);
        }
      }
    }
  }
  return shared;
}

std::vector<CommonSteps> find_common_ancestors(const Expression& first, const Expression& second) {
  const auto ancestors_of = [](Expression path) {
    path.steps.push_back({.axis = Axis::ancestor, .test = PathStep::any_name});
    return path;
  };
  const auto skips_levels = [](const Expression& path) {
    return std::ranges::any_of(path.steps, is_deep, &PathStep::axis);
  };
  std::vector<const Expression*> ones;
  std::vector<const Expression*> others;
  add_paths(first, ones);
  add_paths(second, others);
  std::vector<CommonSteps> common;
  for (const Expression* one : ones) {
    for (const Expression* other : others) {
      if (!one->goes_down() || !other->goes_down() || !(skips_levels(*one) || skips_levels(*other))) continue;
      common.push_back(
          {ancestors_of(*one), ancestors_of(*other),
           fmt::format("--by {} and --by {} both go through an element that repeats, so values of different "
                       "ones would be paired. To count each with its own values, make that element the base",
                       first.source, second.source),
           true});
    }
  }
  return common;
}

}  // namespace statsreduce
