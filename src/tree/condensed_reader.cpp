#include "tree/condensed_reader.hpp"

#include <array>

#include "outline/dropped.hpp"

namespace statsreduce {
namespace {

/// `kDroppedMark`, with the padding that every value has.
constexpr std::array<char, kScanPadding> kUnkept{};

}  // namespace

CondensedReader::CondensedReader(const Block& block, const Vocabulary& vocabulary, const Projection& projection)
    : names_(vocabulary.names.size()),
      structure_(block.columns.bytes(kMainColumn)),
      has_text_nodes_(projection.texts() != TextNodes::none) {
  const auto count = static_cast<NameId>(names_.size());
  for (NameId id = 0; id < count; ++id) {
    const Path& path = paths_.child(paths_.document(), vocabulary.names[id]);
    if (path.is_attribute())
      names_[id].kind = is_namespace_declaration(path.name) ? Node::declaration : Node::attribute;
    if (!projection.keeps(path)) continue;
    names_[id].path = &path;
    columns_.try_emplace(column_of(id), block, vocabulary, column_of(id));
  }
  for (NameId id = 0; id < count; ++id) {
    if (const auto found = columns_.find(column_of(id)); found != columns_.end()) names_[id].column = &found->second;
  }
}

/// What `read_structure` tells.
class CondensedReader::Cursor {
 public:
  Cursor(const CondensedReader& reader, Tree& tree) : reader_(reader), names_(reader.names_.data()), tree_(tree) {}

  [[gnu::always_inline]] void open(NameId id) {
    if (names_[id].path != nullptr) open_node(names_[id]);
  }

  [[gnu::always_inline]] void leaf(NameId id) {
    const Name& name = names_[id];
    if (name.column == nullptr) return;
    const Cell cell = name.column->next();
    if (name.path == nullptr || (name.kind != Node::element && !is_parent_kept())) return;
    open_node(name);
    close_node(cell, name.kind == Node::element);
  }

  [[gnu::always_inline]] void close(NameId id) {
    const Name& name = names_[id];
    if (name.column == nullptr) return;
    const Cell cell = name.column->next();
    if (name.path == nullptr) return;
    close_node(cell, reader_.has_text_nodes_ && tree_.first_child(tree_.open_) == tree_.size_);
  }

 private:
  [[nodiscard]] bool is_parent_kept() const {
    return reader_.open_names_.empty() || names_[reader_.open_names_.back()].path != nullptr;
  }

  [[gnu::always_inline]] void open_node(const Name& name) {
    tree_.make_room(2);
    tree_.nodes_[tree_.size_] = {name.path, nullptr,          0,   0, tree_.open_, Node::kOpen, name.kind,
                                 false,     is_parent_kept(), true};
    tree_.open_ = tree_.size_++;
  }

  [[gnu::always_inline]] void close_node(const Cell& cell, bool is_leaf_element) {
    const NodeId id = tree_.open_;
    Node& node = tree_.nodes_[id];
    const bool has_text = cell.kind == Cell::has_text;
    node.start = has_text ? cell.text.data() : kUnkept.data();
    node.raw_bytes = static_cast<std::uint32_t>(has_text ? cell.text.size() : kDroppedMark.size());
    node.omitted = static_cast<std::uint32_t>(cell.omitted + cell.hashed_characters());
    node.end = tree_.size_;
    tree_.open_ = node.parent;
    if (reader_.has_text_nodes_ && is_leaf_element && cell.characters() > 0) add_text_of(id);
  }

  /// A query that could meet any other text node is answered from XML.
  void add_text_of(NodeId leaf) {
    tree_.make_room(1);
    Node& text = tree_.nodes_[tree_.size_++] = tree_.nodes_[leaf];
    text.path = nullptr;
    text.kind = Node::text;
    text.parent = leaf;
    text.is_direct = true;
    text.end = tree_.nodes_[leaf].end = tree_.size_;
  }

  const CondensedReader& reader_;
  const Name* names_;
  Tree& tree_;
};

void CondensedReader::add_record(Tree& tree) {
  Cursor cursor(*this, tree);
  read_structure(structure_, names_.size(), open_names_, cursor);
}

}  // namespace statsreduce
