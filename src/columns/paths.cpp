// The evaluator's location paths and their predicates.
#include <algorithm>
#include <cmath>

#include "columns/evaluator.hpp"

namespace statsreduce {
namespace {

using enum Operation;

/// A predicate on position is evaluated for each row's own copy of the nodes. This many at a time keep that in bounds.
constexpr std::size_t kMostCandidates = 1 << 16;

/// Some nodes in document order and each once, so that no work is done twice.
struct DistinctNodes {
  DistinctNodes(std::span<const NodeId> all, const Weights& all_weights) : nodes(all.begin(), all.end()) {
    std::ranges::sort(nodes);
    nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
    weights.resize(all_weights.empty() ? 0 : nodes.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      places.push_back(static_cast<std::uint32_t>(std::ranges::lower_bound(nodes, all[i]) - nodes.begin()));
      if (!weights.empty()) weights[places.back()] += all_weights[i];
    }
  }

  /// From one result for each of these, to one for each of the given nodes.
  template <class Result>
  [[nodiscard]] std::vector<Result> for_all(const std::vector<Result>& results) const {
    std::vector<Result> all(places.size());
    std::ranges::transform(places, all.begin(), [&](std::uint32_t place) { return results[place]; });
    return all;
  }

  std::vector<NodeId> nodes;
  Weights weights;
  RowNumbers places;
};

bool are_distinct(std::span<const NodeId> nodes) {
  return std::ranges::adjacent_find(nodes, std::greater_equal()) == nodes.end();
}

/// The positions that a predicate can choose, as far as its form shows.
struct Positions {
  double first = 1, last = HUGE_VAL;
  bool chooses_all = false;  ///< Of those.

  static Positions of(const Expression& predicate) {
    const Operation operation = predicate.operation;
    if (operation == logical_and || operation == logical_or) {
      const Positions one = of(predicate.arguments[0]);
      const Positions other = of(predicate.arguments[1]);
      if (operation == logical_or) return {std::min(one.first, other.first), std::max(one.last, other.last)};
      return {std::max(one.first, other.first), std::min(one.last, other.last), one.chooses_all && other.chooses_all};
    }
    if (!is_comparison(operation) || predicate.arguments[0].operation != position ||
        predicate.arguments[1].operation != number_literal)
      return {};
    const double limit = predicate.arguments[1].number.real();
    switch (operation) {
      case less: return {1, std::ceil(limit) - 1, true};
      case less_or_equal: return {1, std::floor(limit), true};
      case greater: return {std::floor(limit) + 1, HUGE_VAL, true};
      case greater_or_equal: return {std::ceil(limit), HUGE_VAL, true};
      case equal: return {std::ceil(limit), std::floor(limit), true};
      default: return {};
    }
  }

  [[nodiscard]] Slice within(Slice row, bool backwards) const {
    const auto up_to = [&](double count) {
      return static_cast<std::uint32_t>(std::clamp<double>(count, 0, row.size()));
    };
    const std::uint32_t skipped = up_to(first - 1);
    const std::uint32_t end = std::max(skipped, up_to(last));
    return backwards ? Slice{row.end - end, row.end - skipped} : Slice{row.begin + skipped, row.begin + end};
  }
};

/// For `[position() > 1]` and its like. The rows still share their items.
void narrow(Nodes& nodes, const Positions& positions, bool backwards) {
  for (Slice& row : nodes.rows) row = positions.within(row, backwards);
  drop_unused_items(nodes);
}

/// For `[2]` and `[last()]`, which need no look at the other nodes.
Nodes pick(const Expression& predicate, const Nodes& nodes, bool backwards) {
  Nodes picked;
  picked.rows.reserve(nodes.size());
  for (const Slice row : nodes.rows) {
    const double position = predicate.operation == last ? row.size() : predicate.number.real();
    if (position < 1 || position > row.size() || position != std::floor(position)) {
      picked.add_row_since(picked.mark());
      continue;
    }
    const auto skipped = static_cast<std::uint32_t>(position) - 1;
    const NodeId node = nodes.items[backwards ? row.end - 1 - skipped : row.begin + skipped];
    if (picked.items.empty() || picked.items.back() != node) picked.items.push_back(node);
    picked.add_row_since(picked.mark() - 1);
  }
  return picked;
}

}  // namespace

Nodes Evaluator::follow(const Expression& expression, const Focus& focus, Way way) {
  if (focus.size() == 0) return {};
  if (runs_once(expression, focus)) {
    Nodes found = follow(expression, once(focus), way);
    found.rows.assign(focus.size(), Slice(found.rows[0]));
    return found;
  }
  if (expression.operation == union_of) {
    const Nodes first = follow(expression.arguments[0], focus, way);
    return united(first, follow(expression.arguments[1], focus, way));
  }
  // A name below is no node to go on from, or to test.
  const Way on_the_way = way == Way::only_existence ? Way::plain : way;
  if (expression.operation == Operation::filter) {
    Nodes found = follow(expression.arguments[0], focus, on_the_way);
    apply_predicates(expression.steps[0], found, focus.weights, way);
    return found;
  }
  std::optional<Nodes> found;  // nothing while we are at the context nodes
  if (expression.absolute) found = same_for_all(NodeId{0}, focus.size());
  if (!expression.arguments.empty()) found = follow(expression.arguments[0], focus, on_the_way);
  for (const PathStep& step : expression.steps) {
    const Way now = &step == &expression.steps.back() ? way : on_the_way;
    if (found) {
      const Weights weights = weights_of_items(found->rows, found->items.size(), focus.weights);
      found = reached_from(found->rows, take_step(step, found->items, weights, now));
    } else {
      found = take_step(step, focus.nodes, focus.weights, now);
    }
  }
  return std::move(found).value();
}

/// One row for each source.
Nodes Evaluator::take_step(const PathStep& step, std::span<const NodeId> sources, const Weights& weights, Way way) {
  if (!are_distinct(sources)) {
    const DistinctNodes distinct(sources, weights);
    Nodes found = take_step(step, distinct.nodes, distinct.weights, way);
    found.rows = distinct.for_all(found.rows);
    return found;
  }
  Nodes found = along_axis(tree_, namespaces_, step, sources, way == Way::only_existence);
  apply_predicates(step, found, weights, way);
  return found;
}

void Evaluator::apply_predicates(const PathStep& step, Nodes& nodes, const Weights& weights, Way way) {
  for (const Expression& predicate : step.predicates) {
    if (!predicate.is_positional()) {
      filter(predicate, nodes, weights, way);
    } else if (predicate.operation == number_literal || predicate.operation == last) {
      nodes = pick(predicate, nodes, is_backward(step.axis));
    } else if (const Positions positions = Positions::of(predicate); positions.chooses_all) {
      narrow(nodes, positions, is_backward(step.axis));
    } else {
      nodes = choose_by_position(predicate, nodes, is_backward(step.axis), weights, way);
    }
  }
}

/// A node passes or fails whatever row has it, so each is tested once.
void Evaluator::filter(const Expression& condition, Nodes& nodes, const Weights& weights, Way way) {
  const auto test = [&](std::vector<NodeId> tested, Weights of_tested) {
    if (way == Way::by_unit) return truths(condition, focus_on(std::move(tested)));
    return truths(condition, {std::move(tested), std::move(of_tested)});
  };
  Weights of_items = weights_of_items(nodes.rows, nodes.items.size(), weights);
  if (are_distinct(nodes.items)) return keep_items(nodes, test(nodes.items, std::move(of_items)));
  const DistinctNodes distinct(nodes.items, of_items);
  keep_items(nodes, distinct.for_all(test(distinct.nodes, distinct.weights)));
}

Nodes Evaluator::choose_by_position(const Expression& predicate, const Nodes& nodes, bool backwards,
                                    const Weights& weights, Way way) {
  Nodes chosen;
  Focus candidates;
  std::vector<Slice> rows;
  const auto choose = [&] {
    if (way == Way::by_unit) candidates.weights = focus_on(candidates.nodes).weights;
    Truths passes(candidates.size());
    if (predicate.type == Type::numbers) {
      const std::vector<Number> wanted = single_numbers(predicate, candidates);
      for (std::size_t i = 0; i < passes.size(); ++i) passes[i] = wanted[i] == candidates.positions[i].place;
    } else {
      passes = truths(predicate, candidates);
    }
    for (const Slice row : std::exchange(rows, {})) {
      const std::uint32_t begin = chosen.mark();
      for (std::uint32_t i = row.begin; i < row.end; ++i) {
        if (passes[i] != 0) chosen.items.push_back(candidates.nodes[i]);
      }
      chosen.add_row_since(begin);
    }
    candidates = {};
  };
  const Positions possible = Positions::of(predicate);
  for (std::size_t row = 0; row < nodes.size(); ++row) {
    const Slice all = nodes.rows[row];
    const Slice tested = possible.within(all, backwards);
    const auto begin = static_cast<std::uint32_t>(candidates.size());
    for (std::uint32_t i = tested.begin; i < tested.end; ++i) {
      candidates.nodes.push_back(nodes.items[i]);
      candidates.positions.push_back({backwards ? all.end - i : i - all.begin + 1, all.size()});
      if (!weights.empty()) candidates.weights.push_back(weights[row]);
    }
    rows.push_back({begin, begin + tested.size()});
    if (candidates.size() >= kMostCandidates) choose();
  }
  choose();
  return chosen;
}

}  // namespace statsreduce
