#include "tree/batch.hpp"

#include "base/fail.hpp"
#include "base/invariant.hpp"
#include "xml/limits.hpp"

namespace statsreduce {

std::vector<std::uint32_t> Batch::owners(std::span<const NodeId> nodes) const {
  std::vector<std::uint32_t> found(nodes.size(), kNoUnit);
  auto unit = units.begin();  // the first that ends after the node before
  NodeId before = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const NodeId node = nodes[i];
    if (node < before) unit = std::ranges::upper_bound(units, node, {}, &UnitNodes::end);
    while (unit != units.end() && unit->end <= node) ++unit;
    if (unit != units.end() && unit->has(node)) found[i] = static_cast<std::uint32_t>(unit - units.begin());
    before = node;
  }
  return found;
}

Batch Batch::only(std::size_t unit) const {
  UnitNodes nodes = units[unit];
  invariant(nodes.end <= context_nodes || nodes.begin >= context_nodes, "a root has a batch of its own");
  const bool is_in_context = nodes.end <= context_nodes;
  Tree part = is_in_context ? tree.excerpt(context_nodes, context_nodes, context_nodes)
                            : tree.excerpt(context_nodes, nodes.begin, nodes.end);
  if (!is_in_context) {
    nodes.begin = context_nodes;
    nodes.end = part.size();
  }
  return {std::move(part), {nodes}, shard, source, context_nodes};
}

BatchBuilder::BatchBuilder(const Projection& projection, Batch::Source source)
    : everything_(Projection::everything(projection.texts())) {
  batch.source = source;
}

void BatchBuilder::go_under(std::uint64_t context, const Shard* shard, std::span<const PlacedAncestor> ancestors) {
  invariant(batch.units.empty(), "all units of a batch have one context");
  context_ = context;
  batch.shard = shard;
  std::size_t same = 0;
  while (same < std::min(ancestors_.size(), ancestors.size()) &&
         ancestors_[same].context == ancestors[same].ancestor.context)
    ++same;
  ancestors_.resize(contexts_.is_full() ? 0 : same);
  clear();
  contexts_.forget_if_full();
  for (const auto& [ancestor, offset, line] : ancestors.subspan(ancestors_.size())) {
    OpenAncestor& above = ancestors_.emplace_back(OpenAncestor{ancestor.context, std::string(ancestor.bytes)});
    above.bytes.append(kScanPadding, '\0');
    const char* const start = above.bytes.data();
    batch.tree.set_origin({0, ancestor.shard, offset ? start : nullptr, offset.value_or(0), line, ancestor.context});
    contexts_.add(batch.tree, {start, ancestor.bytes.size()});
    above.mark = batch.tree.mark();
  }
  batch.context_nodes = batch.tree.size();
}

void BatchBuilder::add_from_context(std::uint32_t leading_rank, std::uint64_t offset, double probability) {
  const Tree& tree = batch.tree;
  const NodeId container = tree.open();
  NodeId child = tree.first_child(container);
  if (leading_rank == 0) {
    batch.units.push_back({ancestors_.size() == 1 ? 0 : container, child, offset, probability});
    return;
  }
  for (; child < batch.context_nodes; child = tree.end(child)) {
    if (tree[child].kind != Node::element || --leading_rank > 0) continue;
    batch.units.push_back({child, tree.end(child), offset, probability});
    return;
  }
  fail(Fault::input, "the sketch is damaged: a record is missing from its context");
}

void BatchBuilder::clear() {
  batch.units.clear();
  batch.tree.rewind(ancestors_.empty() ? Tree::Mark{} : ancestors_.back().mark);
}

}  // namespace statsreduce
