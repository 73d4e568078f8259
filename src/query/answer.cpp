#include "query/answer.hpp"

#include "base/fail.hpp"
#include "query/advice.hpp"
#include "query/grouper.hpp"
#include "query/node_trees.hpp"
#include "query/tabulate.hpp"
#include "query/tail_bounds.hpp"
#include "query/unit_tree.hpp"

namespace statsreduce {
namespace {

/// With fewer sampled base nodes expected, an answer from the node sample says nothing.
constexpr double kFewestBaseNodes = 10;

Groups from_records(const QueryPlan& plan, const SketchData& sketch) {
  UnitTree tree(Tree::texts_for(plan.reads_text_nodes()));
  Grouper grouper(plan, tree.tree());
  for_each_kept_unit(sketch, tree, [&](const KeptUnit& unit, const Owned& owned, double probability) {
    grouper.add({owned, probability, &sketch.shards.at(unit.shard), unit.offset});
  });
  return std::move(grouper.groups);
}

Groups from_documents(const QueryPlan& plan, const SketchData& sketch) {
  Tree tree(Tree::texts_for(plan.reads_text_nodes()));
  Grouper grouper(plan, tree);
  for_each_document(sketch, tree, [&](const KeptUnit& root) {
    grouper.add({{}, 1, &sketch.shards.at(root.shard), root.offset});
  });
  return std::move(grouper.groups);
}

Groups from_nodes(const QueryPlan& plan, const SketchData& sketch) {
  std::set<std::string> names_below;
  std::ignore = plan.contains([&](const Expression& expression) {
    for (const PathStep& step : expression.steps) {
      if (step.axis == Axis::descendant && step.test == PathStep::named) names_below.insert(step.name);
    }
    return false;
  });
  Tree tree(Tree::Texts::left_out);
  Grouper grouper(plan, tree);
  const double probability = 1 / std::max(1.0, sketch.nodes.kept.threshold());
  for (const PlacedNode& placed : place_nodes(sketch)) {
    const NodeId id = build_neighbourhood(tree, placed, names_below);
    grouper.add({{id, id + 1, false}, probability, placed.shard, placed.node->begin, true});
  }
  return std::move(grouper.groups);
}

/// Why the node sample cannot answer, beyond what the query reaches.
std::string why_not_nodes(const Reach& reach, const SketchData& sketch, const PathIndex& index) {
  if (!reach.refusal.empty()) return reach.refusal;
  double bases = 0;
  for (const Place& place : reach.base.places) bases += static_cast<double>(index[place.path].node->count);
  const double expected = bases / std::max(1.0, sketch.nodes.kept.threshold());
  if (sketch.nodes.capacity > 0 && (expected >= kFewestBaseNodes || sketch.nodes.kept.threshold() == 0)) return "";
  return fmt::format("the base nodes are too rare: about {:.1f} of the {} sampled nodes", expected,
                     with_commas(sketch.nodes.capacity));
}

/// Relative to the estimate. It is 0 only for what is exact.
double error_of(const Value& value, const Row& row, double confidence) {
  if (value.exact) return 0;
  if (!value.estimate || !value.low || !value.high) return kInfinity;
  const double error = std::max(*value.high - *value.estimate, *value.estimate - *value.low);
  // The bounds of a quantile may meet at a common value. Its rank is still an estimate.
  return error > 0 ? error / std::abs(*value.estimate) : share_bound(1, static_cast<double>(row.support), confidence);
}

void compare_with_wanted_error(Answer& answer, const QueryPlan& plan, const SketchData& sketch) {
  if (!plan.query.error) return;
  double reached = answer.l1_bound.value_or(0);
  for (const Row& row : answer.rows) {
    for (const Value& value : row.values) {
      const bool is_in_l1_bound = value.share && !answer.groups_overlap;
      if (!is_in_l1_bound) reached = std::max(reached, error_of(value, row, answer.confidence));
    }
  }
  if (reached == 0 && !answer.exact) reached = kInfinity;  // whole groups may be missing
  answer.error_wanted = plan.query.error;
  answer.error_reached = reached;
  if (reached <= *plan.query.error) return;
  // The error falls as the square root of the sample; the margin is for the noise in `reached` itself.
  const double size = static_cast<double>(sketch.options.size) * std::pow(reached / *plan.query.error, 2) * 1.2;
  constexpr double step = 1 << 16;
  answer.size_needed =
      static_cast<std::uint64_t>(std::ceil(std::min(size, static_cast<double>(sketch.input_bytes())) / step) * step);
}

}  // namespace

Answer limited(Answer answer, const Query& query) {
  if (query.limit && *query.limit < answer.rows.size()) answer.rows.resize(*query.limit);
  return answer;
}

Answer answer_query(const QueryPlan& plan, const SketchData& sketch) {
  const PathIndex index(sketch.summary);
  Evidence evidence = plan.query.from_nodes ? Evidence::nodes : Evidence::records;
  std::optional<Reach> reach(std::in_place, plan, sketch, index, evidence);
  if (plan.query.from_nodes && !reach->refused_for_dropped) {
    if (const std::string why = why_not_nodes(*reach, sketch, index); !why.empty()) {
      fail(Fault::unanswerable,
           "the node sample cannot answer this: {}. Leave out --from nodes, or sketch with more --nodes or a larger -k",
           why);
    }
  } else if (reach->refused_for_dropped) {
    fail(Fault::unanswerable,
         "the sketch cannot answer this: {}. Use --exact on the XML, or sketch it again with that field",
         reach->refusal);
  } else if (const std::string why = reach->refusal; !why.empty()) {
    evidence = sketch.records.is_whole() ? Evidence::documents : Evidence::nodes;
    reach.emplace(plan, sketch, index, evidence);
    if (evidence == Evidence::nodes ? !why_not_nodes(*reach, sketch, index).empty() : !reach->refusal.empty()) {
      fail(Fault::unanswerable,
           "the sketch cannot answer this: {}. Use --exact on the XML, name the element that holds them with "
           "--record, or sketch with a --size above the input's {}{}",
           why, format_bytes(static_cast<double>(sketch.input_bytes())), reach->hints_for_refusal());
    }
  }
  const bool complete = evidence == Evidence::nodes ? sketch.nodes.kept.threshold() == 0 : sketch.records.is_whole();
  if (const auto& odd = reach->unreadable; odd && !complete) {
    if (odd->wanted == Wanted::extreme && sorts_as_date(odd->value)) refuse_mixed_extremes(odd->value, odd->where);
    refuse_value(odd->wanted, odd->value, odd->where);
  }

  Groups groups;
  if (evidence == Evidence::records) groups = from_records(plan, sketch);
  if (evidence == Evidence::documents) groups = from_documents(plan, sketch);
  if (evidence == Evidence::nodes) groups = from_nodes(plan, sketch);
  Answer answer = tabulate(plan, sketch, index, *reach, evidence, std::move(groups), complete);
  if (evidence == Evidence::nodes)
    answer.notes.push_back(fmt::format("From the sample of {}.", count_of(sketch.nodes.kept.entries().size(), "node")));
  compare_with_wanted_error(answer, plan, sketch);
  return limited(std::move(answer), plan.query);
}

}  // namespace statsreduce
