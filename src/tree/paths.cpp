// The evaluator's location paths.
#include <algorithm>

#include "tree/evaluator.hpp"

namespace statsreduce {
namespace {

constexpr NodeId kWorthRemembering = 64;

}  // namespace

Evaluator::Results<NodeId> Evaluator::nodes(const Expression& expression, Focus focus, const UnitNodes* within) {
  Results<NodeId> results(nodes_);
  const bool outer = std::exchange(only_existence_, false);
  push_nodes(expression, focus, within);
  only_existence_ = outer;
  return results.seal();
}

bool Evaluator::exists(const Expression& expression, Focus focus) {
  Results<NodeId> results(nodes_);
  const bool outer = std::exchange(only_existence_, true);
  push_nodes(expression, focus, nullptr);
  only_existence_ = outer;
  return !results.seal().empty();
}

void Evaluator::push_nodes(const Expression& expression, Focus focus, const UnitNodes* within) {
  const std::size_t from = nodes_.size();
  if (expression.operation == Operation::union_of) {
    for (const Expression& side : expression.arguments) push_nodes(side, focus, within);
    return sort_nodes(from);
  }
  if (expression.operation == Operation::filter) {
    push_nodes(expression.arguments[0], focus, expression.steps[0].positional ? nullptr : within);
    return apply_predicates(expression.steps[0], from, within);
  }
  if (expression.arguments.empty()) {
    nodes_.push_back(expression.absolute ? 0 : focus.node);
  } else {
    push_nodes(expression.arguments[0], focus, within);
  }
  for (const PathStep& step : expression.steps) take_step(step, from, is_downward(step.axis) ? within : nullptr);
}

/// Replaces the nodes from `from` on with those one step from them.
void Evaluator::take_step(const PathStep& step, std::size_t from, const UnitNodes* within) {
  const std::size_t sources_end = nodes_.size();
  NodeId searched_to = 0;
  for (std::size_t i = from; i < sources_end; ++i) {
    const NodeId source = nodes_[i];
    if (tree_[source].kind == Node::name_below) continue;
    if (step.axis == Axis::descendant && !step.positional) {  // a nested source has nothing new below it
      if (source < searched_to) continue;
      searched_to = tree_.end(source);
    }
    const std::size_t found = nodes_.size();
    const bool searches = step.axis == Axis::child || step.axis == Axis::descendant;
    const bool large = within == nullptr && searches && tree_.end(source) - source > kWorthRemembering;
    Remembered* last = large ? &remembered_[&step] : nullptr;
    if (last != nullptr && last->version_and_source == std::pair(tree_.version(), source)) {
      nodes_.insert(nodes_.end(), last->nodes.begin(), last->nodes.end());
      continue;
    }
    push_axis(step, source, step.positional ? nullptr : within);
    if (!step.predicates.empty()) apply_predicates(step, found, within);
    if (last != nullptr) {
      last->version_and_source = {tree_.version(), source};
      last->nodes.assign(nodes_.begin() + static_cast<std::ptrdiff_t>(found), nodes_.end());
    }
  }
  nodes_.erase(nodes_.begin() + static_cast<std::ptrdiff_t>(from),
               nodes_.begin() + static_cast<std::ptrdiff_t>(sources_end));
  if (sources_end - from > 1 || !is_downward(step.axis)) sort_nodes(from);
}

/// In the order of the axis, as positions count.
void Evaluator::push_axis(const PathStep& step, NodeId from, const UnitNodes* within) {
  const auto offer = [&](NodeId id) {
    if (passes(step, id) && is_visible(id, within)) nodes_.push_back(id);
  };
  const auto offer_siblings = [&](NodeId begin, NodeId end) {
    for (NodeId id = begin; id < end; id = tree_.end(id)) offer(id);
  };
  const std::size_t first = nodes_.size();
  const Node& node = tree_[from];
  const bool has_siblings = from != 0 && node.kind != Node::attribute;
  switch (step.axis) {
    case Axis::self: return offer(from);
    case Axis::child: return offer_siblings(tree_.first_child(from), tree_.end(from));
    case Axis::attribute: return offer_siblings(from + 1, tree_.first_child(from));
    case Axis::descendant_or_self: offer(from); [[fallthrough]];
    case Axis::descendant: return push_descendants(step, from + 1, tree_.end(from), within);
    case Axis::following: return push_descendants(step, tree_.end(from), tree_.size(), within);
    case Axis::parent:
      if (from != 0) offer(node.parent);
      return;
    case Axis::following_sibling:
      if (has_siblings) offer_siblings(tree_.end(from), tree_.end(node.parent));
      return;
    case Axis::ancestor_or_self: offer(from); [[fallthrough]];
    case Axis::ancestor:
      for (NodeId id = from; id != 0; id = tree_[id].parent) offer(tree_[id].parent);
      return;
    case Axis::preceding_sibling:
      if (has_siblings) offer_siblings(tree_.first_child(node.parent), from);
      break;
    case Axis::preceding:
      for (NodeId id = 1; id < from; ++id) {
        if (tree_.end(id) <= from && tree_[id].kind != Node::attribute) offer(id);
      }
      break;
  }
  std::reverse(nodes_.begin() + static_cast<std::ptrdiff_t>(first), nodes_.end());
}

void Evaluator::push_descendants(const PathStep& step, NodeId begin, NodeId end, const UnitNodes* within) {
  for (NodeId id = begin; id < end;) {
    if (!is_visible(id, within)) {
      id = tree_.end(id);
      continue;
    }
    if (tree_[id].kind != Node::attribute && passes(step, id)) nodes_.push_back(id);
    ++id;
  }
}

inline bool Evaluator::passes(const PathStep& step, NodeId id) const {
  const Node& node = tree_[id];
  if (step.test == PathStep::named && (node.path == nullptr || node.path->local_hash != step.name_hash)) return false;
  if (node.kind == Node::name_below)
    return only_existence_ && step.axis == Axis::descendant && step.test == PathStep::named &&
           step.predicates.empty() && step.prefix.empty();
  if (node.kind != Node::element && node.kind != Node::attribute)
    return step.test == PathStep::any_node || (step.test == PathStep::text && node.kind == Node::text);
  return step.matches(node.path->name) && (!step.uri || tree_.namespace_uri(id) == *step.uri);
}

void Evaluator::apply_predicates(const PathStep& step, std::size_t from, const UnitNodes* within) {
  ConversionLog* const log = converter.log;
  for (const Expression& predicate : step.predicates) {
    const std::size_t size = nodes_.size() - from;
    std::size_t kept = from;
    for (std::size_t i = 0; i < size; ++i) {
      const Focus focus{nodes_[from + i], i + 1, size};
      const std::size_t texts_used = texts_used_;
      // An ancestor is tested again for each unit below it, and its values count only in its own.
      converter.log = within == nullptr || within->has(focus.node) ? log : nullptr;
      if (predicate.type == Type::numbers ? one_number(predicate, focus) == static_cast<double>(i + 1)
                                          : truth(predicate, focus)) {
        nodes_[kept++] = focus.node;
      }
      texts_used_ = texts_used;
    }
    nodes_.resize(kept);
  }
  converter.log = log;
}

void Evaluator::sort_nodes(std::size_t from) {
  const auto begin = nodes_.begin() + static_cast<std::ptrdiff_t>(from);
  if (!std::is_sorted(begin, nodes_.end())) std::sort(begin, nodes_.end());
  nodes_.erase(std::unique(begin, nodes_.end()), nodes_.end());
}

}  // namespace statsreduce
