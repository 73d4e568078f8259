#include "query/exact.hpp"

#include "base/fail.hpp"
#include "base/wire.hpp"
#include "query/answer.hpp"
#include "query/grouper.hpp"
#include "query/streamed_units.hpp"
#include "query/tabulate.hpp"

#include <boost/serialization/unordered_map.hpp>

namespace statsreduce {
namespace {

struct AllGroups final : Findings {
  std::vector<Groups> by_query;

  void merge(Findings&& other) override {
    for (std::size_t i = 0; i < by_query.size(); ++i)
      by_query[i].merge(std::move(dynamic_cast<AllGroups&>(other).by_query[i]));
  }
  [[nodiscard]] std::string pack() const override { return to_wire(by_query); }
  void unpack(std::string message) override { from_wire(std::move(message), by_query); }
};

class ExactReader final : public StreamedUnits {
 public:
  ExactReader(const SiteReading& reading, std::span<const QueryPlan> plans, const SketchData& leaves)
      : StreamedUnits(reading, leaves, Tree::texts_for(std::ranges::any_of(plans, &QueryPlan::reads_text_nodes))) {
    for (const QueryPlan& plan : plans) groupers_.emplace_back(plan, tree());
  }

 private:
  void consume(const Unit& unit) override {
    if (unit.kind == UnitKind::text) return;
    const WeighedUnit placed{place(unit), 1, &shard(), unit.offset};
    for (Grouper& grouper : groupers_) grouper.add(placed);
  }

  std::unique_ptr<Findings> take_findings() override {
    auto all = std::make_unique<AllGroups>();
    for (Grouper& grouper : groupers_) all->by_query.push_back(std::move(grouper.groups));
    return all;
  }

  std::deque<Grouper> groupers_;
};

/// Whether the path can need more than what is below its context node and on its ancestors' start tags.
bool reaches_sideways(const Expression& path, bool is_base) {
  bool above = path.absolute && !is_base;
  for (const PathStep& step : path.steps) {
    if (step.axis >= Axis::following_sibling || (step.positional && is_base)) return true;
    if (above && step.axis <= Axis::descendant_or_self) return true;
    above = above || !is_downward(step.axis);
    if (above && (is_base || (!step.predicates.empty() && step.axis != Axis::attribute))) return true;
  }
  return above && (path.steps.empty() || path.steps.back().axis != Axis::attribute);  // an ancestor's text
}

}  // namespace

void widen_units(UnitRule& rule, const QueryPlan& plan, bool whole_roots) {
  const auto widen = [&](const std::string& name) {
    rule.wide_names.push_back(name);
    if (name == "*" && whole_roots) rule.wide_names.emplace_back("/");
  };
  const bool plain_base =
      plan.base.operation == Operation::path && plan.base.arguments.empty() && !plan.base.steps.empty();
  if (!plain_base || plan.reads_text_nodes() ||
      plan.contains([&](const Expression& part) { return reaches_sideways(part, &part == &plan.base); })) {
    return widen("*");
  }
  for (const PathStep& step : plan.base.steps) {
    const bool last = &step == &plan.base.steps.back();
    if (last || !step.predicates.empty()) widen(step.test == PathStep::named ? step.name : "*");
  }
}

std::unique_ptr<PieceReader> make_exact_reader(const SiteReading& reading, std::span<const QueryPlan> plans,
                                               const SketchData& leaves) {
  return std::make_unique<ExactReader>(reading, plans, leaves);
}

std::optional<Partial> pass_over_units(Gathering& source, const std::vector<const QueryPlan*>& plans,
                                       const RunPass& run, const MakeUnitReader& make_reader) {
  UnitRule& rule = source.job.reading.rule;
  for (const QueryPlan* plan : plans) widen_units(rule, *plan, source.smallest_input() <= rule.wide);
  const SketchData leaves = source.find_leaves(make_leaf_finder);
  return run(source, [&](const SiteReading& reading) { return make_reader(reading, leaves); });
}

std::optional<Partial> exact_pass(Gathering& source, std::span<const QueryPlan> plans, const RunPass& run) {
  std::vector<const QueryPlan*> each;
  for (const QueryPlan& plan : plans) {
    if (plan.query.from_nodes)
      throw AgreedError(Fault::usage, "--from nodes answers from a sample, and --exact keeps none; choose one");
    each.push_back(&plan);
  }
  return pass_over_units(source, each, run, [&](const SiteReading& reading, const SketchData& leaves) {
    return make_exact_reader(reading, plans, leaves);
  });
}

Reach reach_of_pass(const QueryPlan& plan, const SketchData& outline, const PathIndex& paths) {
  Reach reach(plan, outline, paths, Evidence::records);
  if (!reach.refusal.empty() && !outline.options.record.empty())
    fail(Fault::unanswerable, "with --record {}, one pass cannot answer this: {}. Leave out --record",
         outline.options.record, reach.refusal);
  if (!reach.refusal.empty()) {
    fail(Fault::unanswerable,
         "one pass cannot answer this: {}. It holds at most {} MiB of one element, within one shard. Use `query` "
         "without --exact and with a --size above the input's {}, or load the data into an XML database{}",
         reach.refusal, UnitRule().wide >> 20, format_bytes(static_cast<double>(outline.input_bytes())),
         reach.hints_for_refusal());
  }
  return reach;
}

Answer exact_answer(const QueryPlan& plan, std::size_t index, Partial& pass) {
  const PathIndex paths(pass.sketch.summary);
  Reach reach = reach_of_pass(plan, pass.sketch, paths);
  Groups& groups = dynamic_cast<AllGroups&>(*pass.findings).by_query[index];
  return limited(tabulate(plan, pass.sketch, paths, reach, Evidence::records, std::move(groups), true), plan.query);
}

}  // namespace statsreduce
