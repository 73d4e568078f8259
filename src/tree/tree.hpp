#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "outline/outline.hpp"
#include "scan/tokenizer.hpp"

namespace statsreduce {

using NodeId = std::uint32_t;

struct Node {
  enum Kind : std::uint8_t {
    document,
    element,
    attribute,
    text,
    remark,      ///< A comment or a processing instruction. Its `raw` has the markup.
    name_below,  ///< Only says that some descendant of its parent has this name.
  };

  Kind kind = document;
  bool in_parts = false;  ///< Its content is its children, and not `raw`.
  NodeId parent = 0;
  NodeId end = UINT32_MAX;  ///< Past its last descendant; its attributes come first.
  const Path* path = nullptr;
  std::string_view raw;  ///< Its value or content, as written.
  const Shard* shard = nullptr;

  [[nodiscard]] std::string_view name() const {
    if (path == nullptr) return {};
    return std::string_view(path->name).substr(kind == attribute ? 1 : 0);
  }
};

/// The nodes of one unit. With their ancestors they are all that a step on the way to a base node may visit, so that
/// no other unit's nodes are counted with them.
struct UnitNodes {
  NodeId begin = 0;
  NodeId end = UINT32_MAX;
  bool document = true;  ///< The unit starts its document.

  [[nodiscard]] bool has(NodeId id) const { return id == 0 ? document : id >= begin && id < end; }
};

/// One document, or the part of it that a unit can see, as an array in document order. Values stay where they were
/// and are decoded only when read. It grows and shrinks at its end, so units share their contexts' nodes.
class Tree {
 public:
  /// What becomes of the text between tags. Directly in an element that is left open, it is always kept.
  enum class Texts {
    none,
    runs,   ///< One node for all between two tags, as it is written.
    nodes,  ///< As in XPath: a remark is a node of its own, and a text node is never empty.
  };
  static Texts texts_for(bool reads_text_nodes) { return reads_text_nodes ? Texts::nodes : Texts::none; }

  explicit Tree(Texts texts);

  /// Adds XML below the innermost open element. What it leaves open stays open. `xml` must be followed by
  /// `kScanPadding` readable bytes, and outlive its nodes.
  void append(std::string_view xml, const Shard* shard, bool one_element = false);
  /// The same for XML that is neither padded nor lasting.
  void append_copy(std::string_view xml, const Shard* shard);
  void append_name_below(NodeId parent, std::string_view name);
  void close();

  struct Mark {
    NodeId size = 1;
    NodeId open = 0;
    std::size_t copies = 0;
  };
  [[nodiscard]] Mark mark() const { return {size(), open_, copies_.size()}; }
  /// Back to a time since when nothing that was open has been closed.
  void rewind(const Mark& mark);

  /// Whether the transitions learned so far take much memory. They go at the next rewind to the empty tree.
  [[nodiscard]] bool wants_restart() const { return automaton_.is_full(); }

  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  [[nodiscard]] NodeId open() const { return open_; }
  /// Changes whenever XML is added.
  [[nodiscard]] std::uint64_t version() const { return appends_; }
  [[nodiscard]] NodeId end(NodeId id) const { return std::min(nodes_[id].end, size()); }
  [[nodiscard]] NodeId first_child(NodeId id) const;

  /// XPath's string value, untrimmed: a view of the XML or of `scratch`.
  std::string_view value(NodeId id, std::string& scratch) const;
  [[nodiscard]] std::string namespace_uri(NodeId id) const;

 private:
  NodeId add(Node::Kind kind, const Path* path, std::string_view raw, const Shard* shard);
  void add_text_nodes(std::string_view run, const Shard* shard);

  Texts texts_;
  Automaton automaton_;
  Tokenizer tokenizer_{automaton_};
  State* start_;
  std::vector<Node> nodes_{1};
  std::deque<std::string> copies_;
  NodeId open_ = 0;
  std::uint64_t appends_ = 0;
};

}  // namespace statsreduce
