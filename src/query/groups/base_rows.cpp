#include "query/groups/base_rows.hpp"

#include <algorithm>
#include <set>

namespace statsreduce {
namespace {

/// The one row of a path from the document.
std::vector<NodeId> from_document(const Expression& base, Evaluator& evaluator) {
  Nodes found = evaluator.nodes_by_unit(base, evaluator.focus_on({0}));
  if (found[0].size() == found.items.size()) return std::move(found.items);
  return {found[0].begin(), found[0].end()};
}

BaseRows only_owned(std::vector<NodeId> nodes, std::vector<std::uint32_t> owners, const Evaluator& evaluator) {
  std::size_t owned = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    nodes[owned] = nodes[i];
    owners[owned] = owners[i];
    owned += owners[i] != Batch::kNoUnit ? 1U : 0U;
  }
  nodes.resize(owned);
  owners.resize(owned);
  return {evaluator.focus_on(std::move(nodes)), std::move(owners)};
}

}  // namespace

Projection::Selectors project(const QueryPlan& plan, Projection& projection) {
  Projection::Selectors bases = projection.add(plan.base);
  for (const Expression& dimension : plan.dimensions) projection.add(dimension, bases);
  for (const Measure& measure : plan.measures) projection.add(measure.expression, bases);
  for (const CommonSteps& common : plan.common_steps) {
    projection.add(common.steps, bases);
    if (common.other_steps) projection.add(*common.other_steps, bases);
  }
  return bases;
}

BaseRows own_base_nodes(const Expression& base, const Batch& batch, Evaluator& evaluator) {
  std::vector<NodeId> nodes = from_document(base, evaluator);
  std::vector<std::uint32_t> owners = batch.owners(nodes);
  return only_owned(std::move(nodes), std::move(owners), evaluator);
}

BaseRows base_rows(const QueryPlan& plan, const Batch& batch, Evaluator& evaluator, Converter& converter) {
  std::vector<NodeId> nodes = from_document(plan.base, evaluator);
  std::vector<std::uint32_t> owners = batch.owners(nodes);
  Focus containers;
  for (std::size_t i = 0; i < nodes.size() && nodes[i] < batch.context_nodes; ++i) {
    const bool is_within_its_unit =
        owners[i] != Batch::kNoUnit && batch.tree.end(nodes[i]) <= batch.units[owners[i]].end;
    if (batch.tree[nodes[i]].end == Node::kOpen && !is_within_its_unit) containers.nodes.push_back(nodes[i]);
  }
  if (containers.size() == 0 || batch.source == Batch::Source::node_sample)
    return only_owned(std::move(nodes), std::move(owners), evaluator);

  std::set<std::pair<std::uint32_t, NodeId>> pairs;  // of a unit and a base node
  for (std::size_t i = 0; i < nodes.size(); ++i) pairs.emplace(owners[i], nodes[i]);
  converter.log = nullptr;  // the measures go the same way again
  for (const Measure& measure : plan.measures) {
    if (measure.nodes_in_parts() == nullptr) continue;
    const Nodes parts = evaluator.nodes_by_unit(*measure.nodes_in_parts(), containers);
    for (std::size_t row = 0; row < parts.size(); ++row) {
      for (const std::uint32_t unit : batch.owners(parts[row])) pairs.emplace(unit, containers.nodes[row]);
    }
  }
  BaseRows rows;
  const bool is_weighed = converter.rule().leaves_notes();
  for (const auto& [unit, node] : pairs) {
    if (unit == Batch::kNoUnit) break;
    const bool is_own = batch.units[unit].has(node);
    rows.focus.nodes.push_back(node);
    if (is_weighed) rows.focus.weights.push_back(is_own ? 1 / batch.units[unit].probability : 0);
    rows.units.push_back(unit);
    rows.is_own.push_back(is_own ? 1 : 0);
  }
  return rows;
}

}  // namespace statsreduce
