#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "outline/outline.hpp"
#include "scan/tape.hpp"
#include "xml/decode.hpp"

namespace statsreduce {

using NodeId = std::uint32_t;

struct Node {
  enum Kind : std::uint8_t {
    document,
    element,
    attribute,
    declaration,  ///< Of a namespace. It stands among the attributes, and no step selects it.
    text,
    remark,      ///< A comment or a processing instruction. Its `raw` has the markup.
    name_below,  ///< Only says that some descendant of its parent has this name.
  };
  static constexpr NodeId kOpen = UINT32_MAX;

  const Path* path = nullptr;
  const char* start = nullptr;  ///< Of an element's start tag, and else of the value.
  std::uint32_t tag_bytes = 0;
  std::uint32_t raw_bytes = 0;
  NodeId parent = 0;   ///< The nearest ancestor that is on the tree.
  NodeId end = kOpen;  ///< Past its last descendant; its attributes come first.
  Kind kind = document;
  bool in_parts = true;   ///< Its content is its children, and not `raw`.
  bool is_direct = true;  ///< No element between it and `parent` was left out.
  /// From a condensed record: `raw` is decoded and trimmed, or is `kDroppedMark` if only the length was kept.
  bool is_condensed = false;
  std::uint32_t omitted = 0;  ///< Then the characters that `raw` does not show.

  /// Its value or content, as written.
  [[nodiscard]] std::string_view raw() const { return {start + tag_bytes, raw_bytes}; }
  [[nodiscard]] bool is_in_tag() const { return kind == attribute || kind == declaration; }
  [[nodiscard]] std::string_view name() const {
    if (path == nullptr) return {};
    return std::string_view(path->name).substr(is_in_tag() ? 1 : 0);
  }
};

/// Where the nodes from `first` on come from. They lie in one stretch of memory, unless the place is unknown.
struct Origin {
  NodeId first = 0;
  const Shard* shard = nullptr;
  const char* start = nullptr;  ///< Null if the place is unknown, as in a sketch.
  std::uint64_t offset = 0;     ///< Of `start`.
  std::uint64_t line = 0;       ///< Likewise, if lines are wanted.
  std::uint64_t context = 0;    ///< If `first` is a container.
};

/// The wanted nodes of one document, or of a part of it, as a table in document order. Values stay where they were and
/// are decoded only when read. It grows and shrinks at its end.
class Tree {
 public:
  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] NodeId size() const { return size_; }
  /// The innermost element that has not ended.
  [[nodiscard]] NodeId open() const { return open_; }
  [[nodiscard]] NodeId end(NodeId id) const { return std::min(nodes_[id].end, size()); }
  [[nodiscard]] NodeId first_child(NodeId id) const;
  [[nodiscard]] const Origin& origin_of(NodeId id) const;

  /// XPath's string value, untrimmed: a view of the XML or of `scratch`.
  std::string_view value(NodeId id, std::string& scratch) const;

  /// The same, if one look shows that it is short and stands as it is written, as most do.
  [[nodiscard]] std::optional<std::string_view> short_plain_value(NodeId id) const {
    const Node& node = nodes_[id];
    if (node.in_parts || !is_short_and_plain(node.raw())) return std::nullopt;
    return node.raw();
  }

  /// For the nodes that are added next.
  void set_origin(Origin origin);
  /// Below the open element.
  void add_leaf(Node::Kind kind, const Path* path, std::string_view raw);
  void add_name_below(NodeId parent, const Path& name);
  /// Ends the open element, whose content stays in parts.
  void close();

  struct Mark {
    NodeId size = 1;
    NodeId open = 0;
  };
  [[nodiscard]] Mark mark() const { return {size(), open_}; }
  /// Back to a time since when nothing that was open has been closed.
  void rewind(const Mark& mark);

  /// The nodes before `kept`, and after them the whole subtrees from `begin` to `end`.
  [[nodiscard]] Tree excerpt(NodeId kept, NodeId begin, NodeId end) const;

 private:
  friend class Shredder;
  friend class CondensedReader;

  /// For this many more.
  void make_room(std::size_t nodes) {
    if (size_ + nodes > nodes_.size()) grow(nodes);
  }
  void grow(std::size_t nodes);

  std::vector<Node> nodes_{1};  ///< Its size is the room.
  NodeId size_ = 1;
  std::vector<Origin> origins_;
  NodeId open_ = 0;
};

}  // namespace statsreduce
