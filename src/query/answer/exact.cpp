#include "query/answer/exact.hpp"

#include "base/fail.hpp"
#include "outline/xml_pass.hpp"
#include "query/estimate/tabulate.hpp"
#include "query/groups/grouper.hpp"
#include "tree/streamed_batches.hpp"

namespace statsreduce {
namespace {

Projection projection_of(std::span<const QueryPlan> plans) {
  Projection projection;
  for (const QueryPlan& plan : plans) project(plan, projection);
  return projection;
}

class ExactQueries final : public StreamedBatches {
 public:
  ExactQueries(UnitReader& reader, std::span<const QueryPlan> plans, const Outline& parents, std::uint64_t most_kept)
      : StreamedBatches(reader, parents, projection_of(plans)) {
    for (const QueryPlan& plan : plans) groupers_.emplace_back(plan).groups.most_kept = most_kept;
  }

  ExactResult finish(Outline&& outline) {
    ExactResult result{std::move(outline), {}};
    for (Grouper& grouper : groupers_) result.findings.groups.push_back(std::move(grouper.groups));
    return result;
  }

 private:
  void on_batch(const Batch& batch) override {
    for (Grouper& grouper : groupers_) grouper.add(batch);
  }

  std::deque<Grouper> groupers_;
};

/// Whether the path can need more than what is below its context node and on its ancestors' start tags.
bool reaches_sideways(const Expression& path, bool is_base) {
  bool above = path.absolute && !is_base;
  for (const PathStep& step : path.steps) {
    if (is_sideways(step.axis) || (step.positional && is_base)) return true;
    if (above && (step.axis == Axis::child || is_deep(step.axis))) return true;
    above = above || !is_downward(step.axis);
    if (above && (is_base || (!step.predicates.empty() && step.axis != Axis::attribute))) return true;
  }
  return above && (path.steps.empty() || path.steps.back().axis != Axis::attribute);  // an ancestor's text
}

}  // namespace

void widen_units(UnitRule& rule, const QueryPlan& plan, bool whole_roots) {
  const auto widen_all = [&] {
    rule.all_are_wide = true;
    rule.roots_are_wide = rule.roots_are_wide || whole_roots;
  };
  const bool plain_base =
      plan.base.operation == Operation::path && plan.base.arguments.empty() && !plan.base.steps.empty();
  if (!plain_base || plan.reads_text_nodes() ||
      plan.contains([&](const Expression& part) { return reaches_sideways(part, &part == &plan.base); })) {
    return widen_all();
  }
  for (const PathStep& step : plan.base.steps) {
    const bool last = &step == &plan.base.steps.back();
    if (!last && step.predicates.empty()) continue;
    if (step.test == PathStep::named) {
      rule.wide_names.push_back(step.name);
    } else {
      widen_all();
    }
  }
}

void GroupsByQuery::merge(GroupsByQuery&& other) {
  for (std::size_t i = 0; i < groups.size(); ++i) groups[i].merge(std::move(other.groups[i]));
}

PassOf<ExactResult> exact_pass(std::span<const QueryPlan> plans, const Outline& parents, std::uint64_t most_kept) {
  return xml_pass<ExactQueries>(plans, std::cref(parents), most_kept);
}

Reach reach_of_pass(const QueryPlan& plan, const Outline& outline, const PathIndex& paths, const std::string& record,
                    bool has_unseen_paths) {
  Reach reach(plan, outline, paths, Evidence::records, {.has_unseen_paths = has_unseen_paths});
  if (!reach.refusal.empty() && !record.empty())
    fail(Fault::unanswerable, "with --record {}, one pass cannot answer this: {}. Leave out --record", record,
         reach.refusal);
  if (!reach.refusal.empty()) {
    fail(Fault::unanswerable,
         "one pass cannot answer this: {}. It holds at most {} MiB of one element, within one shard. Use `query` "
         "with a --size above the input's {}, or load the data into an XML database{}",
         reach.refusal, UnitRule().wide >> 20, format_bytes(static_cast<double>(outline.input_bytes())),
         reach.hints_for_refusal());
  }
  return reach;
}

Answer exact_answer(const QueryPlan& plan, std::size_t index, ExactResult& result, const std::string& record) {
  const PathIndex paths(result.summary);
  const Reach reach = reach_of_pass(plan, result, paths, record);
  return tabulate(reach, std::move(result.findings.groups[index]), nullptr);
}

}  // namespace statsreduce
