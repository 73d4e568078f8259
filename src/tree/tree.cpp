#include "tree/tree.hpp"

#include "base/invariant.hpp"
#include "base/text.hpp"

namespace statsreduce {
namespace {

/// What stands in `<!--text-->` or `<?target text?>`.
std::string_view text_of_remark(const Node& remark) {
  const std::string_view raw = remark.raw();
  if (remark.path == nullptr) return raw.substr(4, raw.size() - 7);
  std::string_view text = raw.substr(0, raw.size() - 2).substr(2 + remark.path->name.size());
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

}  // namespace

NodeId Tree::first_child(NodeId id) const {
  NodeId child = id + 1;
  while (child < end(id) && nodes_[child].is_in_tag()) ++child;
  return child;
}

const Origin& Tree::origin_of(NodeId id) const {
  invariant(!origins_.empty(), "nodes come from somewhere");
  // The document goes with its root.
  return *std::prev(std::ranges::upper_bound(origins_, std::max<NodeId>(id, 1), {}, &Origin::first));
}

std::string_view Tree::value(NodeId id, std::string& scratch) const {
  const Node& node = nodes_[id];
  if (node.is_condensed) return node.raw();
  if (node.kind == Node::remark) return text_of_remark(node);
  if (!node.in_parts) return decode(node.raw(), node.is_in_tag() ? Quoting::attribute : Quoting::content, scratch);
  std::string whole;
  for (NodeId child = first_child(id); child < end(id); child = end(child)) {
    if (nodes_[child].kind != Node::remark) whole += value(child, scratch);
  }
  return scratch = std::move(whole);
}

void Tree::set_origin(Origin origin) {
  const bool adds_nothing = !origins_.empty() && origins_.back().shard == origin.shard &&
                            origins_.back().start == nullptr && origin.start == nullptr && origin.context == 0;
  if (adds_nothing) return;
  origin.first = size();
  origins_.push_back(origin);
}

void Tree::grow(std::size_t nodes) {
  // The memory is touched only a little ahead of its use.
  constexpr std::size_t ahead = 256;
  nodes_.resize(size_ + nodes + ahead);
}

void Tree::add_leaf(Node::Kind kind, const Path* path, std::string_view raw) {
  make_room(1);
  nodes_[size_] = {path, raw.data(), 0, static_cast<std::uint32_t>(raw.size()), open_, size_ + 1, kind, false};
  ++size_;
}

void Tree::add_name_below(NodeId parent, const Path& name) {
  add_leaf(Node::name_below, &name, name.name);
  nodes_[size_ - 1].parent = parent;
  nodes_[parent].end = size();
}

void Tree::close() {
  if (open_ == 0) return;
  nodes_[open_].end = size();
  open_ = nodes_[open_].parent;
}

void Tree::rewind(const Mark& mark) {
  invariant(mark.size <= size(), "a tree rewinds only to an earlier mark");
  size_ = mark.size;
  open_ = mark.open;
  while (!origins_.empty() && origins_.back().first >= mark.size) origins_.pop_back();
}

Tree Tree::excerpt(NodeId kept, NodeId begin, NodeId end) const {
  invariant(kept <= begin && begin <= end, "an excerpt's two parts are in order");
  Tree part;
  part.nodes_.assign(nodes_.begin(), nodes_.begin() + kept);
  part.size_ = kept;
  part.open_ = open_;
  for (const Origin& origin : origins_) {
    if (origin.first < kept) part.origins_.push_back(origin);
  }
  part.set_origin(origin_of(begin));
  const NodeId shift = begin - kept;
  for (NodeId id = begin; id < end; ++id) {
    Node& node = part.nodes_.emplace_back(nodes_[id]);
    node.end -= shift;
    if (node.parent >= begin) node.parent -= shift;
  }
  part.size_ += end - begin;
  return part;
}

}  // namespace statsreduce
