#include "query/analysis/reach.hpp"

#include <fmt/format.h>

#include "query/analysis/follower.hpp"

namespace statsreduce {
namespace {

/// Two dimensions that go through one repeating element would pair the values of different ones.
void refuse_if_surely_repeated(const Reach& reach, const CommonSteps& common) {
  if (common.other_steps) return;
  const Facts prefix = reach.follow(common.steps, reach.base.places);
  const auto surely_repeats = [&](const Place& place) {
    const std::string name(reach.index[place.path].name);
    return reach.index[reach.index[place.path].parent].node->successions.contains({name, name});
  };
  const bool plain = !reach.base.filtered && !prefix.filtered && common.steps.steps.back().axis == Axis::child;
  if (plain && std::ranges::any_of(prefix.places, surely_repeats)) throw Error(Fault::usage, common.problem);
}

}  // namespace

std::string Obstacles::hints_for_refusal() const {
  return hints.empty() ? "" : fmt::format(". {}", fmt::join(hints, " "));
}

Reach::Reach(const QueryPlan& query_plan, const Outline& of_outline, const PathIndex& paths, Evidence from,
             Omissions omitted, const SketchData* of_sketch)
    : plan(query_plan),
      outline(of_outline),
      index(paths),
      evidence(from),
      omissions(std::move(omitted)),
      sketch(of_sketch) {
  Obstacles& found = *this;
  base = Follower(*this, found).base();
  for (const Expression& dimension : plan.dimensions) dimensions.push_back(Follower(*this, found).dimension(dimension));
  for (const Measure& measure : plan.measures) {
    auto [values, nodes] = Follower(*this, found).measure(measure);
    measures.push_back(std::move(values));
    parts.push_back(std::move(nodes));
    likely_measures.push_back(Follower(*this, found).likely_measure(measure));
  }
  for (const CommonSteps& common : plan.common_steps) refuse_if_surely_repeated(*this, common);
}

Facts Reach::follow(const Expression& expression, const Places& from) const {
  Obstacles ignored;
  return Follower(*this, ignored).any_path(expression, from);
}

Facts Reach::numbers_of(const Expression& expression) const {
  Obstacles ignored;
  return Follower(*this, ignored).any_numbers(expression);
}

double Reach::most_in_unit(const Places& places) const {
  double most = 0;
  for (const Place& place : places)
    most += place.text ? kInfinity : most_in_one_unit(index, place.path, outline, sketch != nullptr);
  return most;
}

}  // namespace statsreduce
