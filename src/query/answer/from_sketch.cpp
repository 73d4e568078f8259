#include "query/answer/from_sketch.hpp"

#include <mutex>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "query/answer/wanted_error.hpp"
#include "query/estimate/tabulate.hpp"
#include "query/groups/grouper.hpp"
#include "tree/node_trees.hpp"
#include "tree/sampled_batches.hpp"
#include "xpath/advice.hpp"

namespace statsreduce {
namespace {

/// With fewer sampled base nodes expected, an answer from the node sample says nothing.
constexpr double kFewestBaseNodes = 10;

/// Those that follow a `//`.
std::set<std::string> names_sought_below(const QueryPlan& plan) {
  std::set<std::string> names;
  plan.for_each_part([&](const Expression& expression) {
    for (const PathStep& step : expression.steps) {
      if (step.axis == Axis::descendant && step.test == PathStep::named) names.insert(step.name);
    }
  });
  return names;
}

/// Why the node sample cannot answer, beyond what the query reaches.
std::string why_not_nodes(const Reach& reach, const SketchData& sketch) {
  if (!reach.refusal.empty()) return reach.refusal;
  double bases = 0;
  for (const Place& place : reach.base.places) bases += static_cast<double>(reach.index[place.path].node->count);
  const double expected = bases / std::max(1.0, sketch.nodes->kept.threshold());
  if (sketch.nodes->capacity > 0 && (expected >= kFewestBaseNodes || sketch.nodes->kept.threshold() == 0)) return "";
  return fmt::format("the base nodes are too rare: about {:.1f} of the {} sampled nodes", expected,
                     with_commas(sketch.nodes->capacity));
}

Reach reach_in(const SketchData& sketch, const QueryPlan& plan, const PathIndex& index, Evidence evidence) {
  const bool trimmed =
      evidence == Evidence::nodes && sketch.nodes->trimmed;  // the other ways must not load that sample
  return {
      plan,
      sketch,
      index,
      evidence,
      {DropRule(sketch.options.drop, sketch.options.size), sketch.joins_dropped_text, sketch.options.depth, trimmed},
      &sketch};
}

void refuse_if_dropped(const Reach& reach) {
  if (!reach.refused_for_dropped) return;
  fail(Fault::unanswerable,
       "the sketch cannot answer this: {}. Use --exact on the XML, or sketch it again with that field", reach.refusal);
}

/// The record sample if it can answer; else whole documents if the sketch has them; else the node sample.
Reach choose_evidence(const SketchData& sketch, const QueryPlan& plan, const PathIndex& index) {
  Reach first = reach_in(sketch, plan, index, plan.query.from_nodes ? Evidence::nodes : Evidence::records);
  refuse_if_dropped(first);
  if (plan.query.from_nodes) {
    const std::string why = why_not_nodes(first, sketch);
    if (why.empty()) return first;
    fail(Fault::unanswerable,
         "the node sample cannot answer this: {}. Leave out --from nodes, or sketch with more --nodes or a larger -k",
         why);
  }
  if (first.refusal.empty()) return first;
  Reach second = reach_in(sketch, plan, index, sketch.is_whole() ? Evidence::documents : Evidence::nodes);
  const std::string obstacle = sketch.is_whole() ? second.refusal : why_not_nodes(second, sketch);
  if (obstacle.empty()) return second;
  fail(Fault::unanswerable,
       "the sketch cannot answer this: {}. Use --exact on the XML, name the element that holds them with "
       "--record, or sketch with a --size above the input's {}{}",
       first.refusal, format_bytes(static_cast<double>(sketch.input_bytes())), second.hints_for_refusal());
}

/// The sample may well lack the value, but `--exact` would stop at it.
void refuse_if_unreadable(const Reach& reach) {
  if (!reach.unreadable) return;
  const auto& [value, field, where, wanted] = *reach.unreadable;
  if (wanted == Wanted::extreme && sorts_as_date(value)) refuse_mixed_extremes(value, where);
  refuse_value(wanted, value, where);
}

/// Each block has groups of its own, which merge in order. So no sum depends on the threads.
Groups evaluate_records(const QueryPlan& plan, const SketchData& sketch, Level level) {
  Projection projection;
  project(plan, projection);
  const SampledBlocks blocks(sketch, level);
  Groups all = Grouper(plan).groups;
  std::vector<std::unique_ptr<Groups>> waiting(blocks.size());
  std::size_t merged = 0;
  std::mutex mutex;
  share_among_threads(blocks.size(), sketch.threads, [&](std::size_t block) {
    Grouper grouper(plan);
    blocks.for_each_batch(block, projection, [&](const Batch& batch) { grouper.add(batch); });
    const std::lock_guard lock(mutex);
    waiting[block] = std::make_unique<Groups>(std::move(grouper.groups));
    for (; merged < waiting.size() && waiting[merged]; ++merged)
      all.merge(std::move(*std::exchange(waiting[merged], {})));
  });
  return all;
}

Groups evaluate(const QueryPlan& plan, const SketchData& sketch, const Reach& reach) {
  if (reach.evidence == Evidence::records) return evaluate_records(plan, sketch, reach.level);
  Grouper grouper(plan);
  const auto add = [&](const Batch& batch) { grouper.add(batch); };
  if (reach.evidence == Evidence::documents) {
    for_each_document(sketch, plan.reads_text_nodes(), add);
  } else {
    for_each_neighbourhood(sketch, names_sought_below(plan), add);
  }
  return std::move(grouper.groups);
}

}  // namespace

Reach reach_of_records(const QueryPlan& plan, const SketchData& sketch, const PathIndex& index) {
  Reach reach = choose_evidence(sketch, plan, index);
  if (reach.evidence != Evidence::nodes) return reach;
  fail(Fault::unanswerable, "the sketch's records cannot answer this: {}. Use the XML",
       reach_in(sketch, plan, index, Evidence::records).refusal);
}

void refuse_places(const QueryPlan& plan) {
  if (plan.reads_places())
    fail(Fault::unanswerable, "a sketch does not know $line and $offset; use --exact, or extract, on the XML");
}

Answer answer_query(const QueryPlan& plan, const SketchData& sketch) {
  refuse_places(plan);
  const PathIndex index(sketch.summary);
  const Reach reach = choose_evidence(sketch, plan, index);
  const bool uses_nodes = reach.evidence == Evidence::nodes;
  const bool sees_everything = uses_nodes ? sketch.nodes->kept.threshold() == 0 : sketch.is_whole(reach.level);
  std::optional<UnsampledWeight> unsampled;
  if (!sees_everything) {
    refuse_if_unreadable(reach);
    unsampled.emplace(reach, sketch);
  }
  Answer answer = tabulate(reach, evaluate(plan, sketch, reach), unsampled ? &*unsampled : nullptr);
  if (uses_nodes)
    answer.notes.push_back(
        fmt::format("From the sample of {}.", count_of(sketch.nodes->kept.entries().size(), "node")));
  compare_with_wanted_error(answer, reach);
  return limited(std::move(answer), plan.query);
}

}  // namespace statsreduce
