#include "columns/namespaces.hpp"

#include "base/text.hpp"

namespace statsreduce {

void NamespaceFinder::read_declarations() {
  std::string scratch;
  for (NodeId id = 1; id < tree_.size(); ++id) {
    const Node& node = tree_[id];
    if (node.kind != Node::declaration) continue;
    const std::string_view prefix = node.name() == "xmlns" ? "" : local_name(node.name());
    uris_.try_emplace({node.parent, prefix}, trim(tree_.value(id, scratch)));
  }
}

std::string_view NamespaceFinder::uri_of(NodeId id) {
  const Node& node = tree_[id];
  const std::size_t colon = node.name().find(':');
  const bool has_prefix = colon != std::string_view::npos;
  if (node.kind != Node::element && !(node.kind == Node::attribute && has_prefix)) return {};
  const std::string_view prefix = node.name().substr(0, has_prefix ? colon : 0);
  if (prefix == "xml") return "http://www.w3.org/XML/1998/namespace";
  if (!std::exchange(has_read_, true)) read_declarations();
  for (NodeId at = id; at != 0; at = tree_[at].parent) {
    const auto declared = uris_.find({at, prefix});
    if (declared == uris_.end()) continue;
    // Declarations do not reach into an included shard.
    return tree_.origin_of(at).shard == tree_.origin_of(id).shard ? std::string_view(declared->second) : "";
  }
  return {};
}

}  // namespace statsreduce
