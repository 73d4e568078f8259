#include "extract/xml_subset.hpp"

#include "base/fail.hpp"
#include "base/wire.hpp"
#include "extract/cell_reader.hpp"
#include "xml/markup.hpp"
#include "xml/mend.hpp"

namespace statsreduce {
namespace {

struct OpenElement {
  std::uint64_t identity = 0;
  std::string start_tag;

  [[nodiscard]] std::string_view name() const { return next_markup(start_tag, 0).name(); }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& identity& start_tag;
  }
};
using Chain = std::vector<OpenElement>;  ///< From the root down.

/// Records of one document. Which tags must come before them depends on the chunk before, so those are left to the
/// file.
struct Stretch {
  std::size_t bytes = 0;
  Chain first, last;  ///< The ancestors of those two records.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& bytes& first& last;
  }
};

/// Closes and opens elements, so that those of `to` are open.
void append_way(std::string& xml, std::span<const OpenElement> from, std::span<const OpenElement> to) {
  const auto [left, entered] = std::ranges::mismatch(from, to, {}, &OpenElement::identity, &OpenElement::identity);
  for (auto open = from.end(); open != left;) xml.append("</").append((--open)->name()).append(">\n");
  for (auto open = entered; open != to.end(); ++open) xml.append(open->start_tag).append("\n");
}

class SubsetMaker final : public ChunkMaker {
 public:
  explicit SubsetMaker(const ExtractPlan& plan) : plan_(plan) {}

  std::uint64_t add(const Batch& batch, Converter& converter, std::uint64_t most_rows) override {
    const Tree& tree = batch.tree;
    const CellReader reader(plan_, batch, converter, UINT64_MAX);
    if (some_root_.empty() && tree.size() > 1) append_mended(some_root_, start_tag(tree[1]));
    std::uint64_t rows = 0;
    NodeId written_to = 0;
    std::optional<NodeId> parent;
    for (const NodeId id : reader.rows().focus.nodes) {
      const Node& node = tree[id];
      if (node.kind != Node::element) fail(Fault::usage, "XML output holds elements, and --base selects other nodes");
      if (id < written_to || rows == most_rows) continue;
      if (node.in_parts)
        fail(Fault::unanswerable,
             "<{}> is larger than the {} MiB of one element that a pass holds, or includes another file; choose a "
             "--base below it",
             node.name(), UnitRule().wide >> 20);
      if (std::exchange(parent, node.parent) != node.parent) go_under(ancestors_of(id, tree, reader.evaluator()));
      const std::size_t before = chunk_.bytes.size();
      append_mended(chunk_.bytes, {node.start, node.tag_bytes + node.raw_bytes});
      if (!start_tag(node).ends_with("/>")) chunk_.bytes.append("</").append(node.name()).append(">");
      chunk_.bytes += '\n';
      stretches_.back().bytes += chunk_.bytes.size() - before;
      written_to = node.end;
      ++rows;
    }
    chunk_.rows += rows;
    return rows;
  }

  [[nodiscard]] bool is_full() const override { return chunk_.bytes.size() + 256 * stretches_.size() > 1 << 20; }

  Chunk take(Notes& /*notes*/) override {
    chunk_.metadata = to_wire(std::exchange(stretches_, {}), some_root_);
    return std::exchange(chunk_, {});
  }

 private:
  static std::string_view start_tag(const Node& node) { return {node.start, node.tag_bytes}; }

  static Chain ancestors_of(NodeId record, const Tree& tree, const Evaluator& evaluator) {
    Chain chain;
    for (NodeId id = tree[record].parent; id != 0; id = tree[id].parent) {
      const Origin& origin = tree.origin_of(id);
      const bool is_container = origin.first == id && origin.context != 0;
      OpenElement& open = chain.emplace_back();
      open.identity = is_container ? origin.context
                                   : combine(hash_text(origin.shard->name, origin.shard->input),
                                             evaluator.offset_of(id).value_or(0));
      append_mended(open.start_tag, start_tag(tree[id]));
    }
    std::ranges::reverse(chain);
    return chain;
  }

  void go_under(Chain ancestors) {
    const auto root_of = [](const Chain& chain) { return chain.empty() ? 0 : chain[0].identity; };
    if (stretches_.empty() || root_of(stretches_.back().last) != root_of(ancestors)) {
      stretches_.push_back({0, ancestors, ancestors});
      return;
    }
    Stretch& stretch = stretches_.back();
    const std::size_t before = chunk_.bytes.size();
    append_way(chunk_.bytes, stretch.last, ancestors);
    stretch.bytes += chunk_.bytes.size() - before;
    stretch.last = std::move(ancestors);
  }

  const ExtractPlan& plan_;
  Chunk chunk_;
  std::vector<Stretch> stretches_;
  std::string some_root_;  ///< For a subset of nothing.
};

/// What the attributes of a root mean for all below it.
std::map<std::string_view, std::string_view> inherited_from(std::string_view start_tag) {
  std::map<std::string_view, std::string_view> inherited;
  for_each_attribute(start_tag, [&](std::string_view name, std::string_view raw) {
    if (name == "xmlns" || name.starts_with("xmlns:") || name.starts_with("xml:")) inherited.emplace(name, raw);
  });
  return inherited;
}

/// A document has one root. It is that of the first record, which stands for the like roots of other documents too.
/// If the records are roots themselves and there are several, it is `<records>`.
class SubsetFile final : public ChunkFile {
 public:
  explicit SubsetFile(Write write) : write_(std::move(write)) {}

  void append(const Chunk& chunk) override {
    std::vector<Stretch> stretches;
    std::string some_root;
    from_wire(chunk.metadata, stretches, some_root);
    if (some_root_.empty()) some_root_ = std::move(some_root);
    std::string_view bytes = chunk.bytes;
    for (const Stretch& stretch : stretches) {
      add(stretch, bytes.substr(0, stretch.bytes));
      bytes.remove_prefix(stretch.bytes);
    }
    records_ += chunk.rows;
    if (xml_.size() < kHeldBack || is_one_root()) return;
    begin();
    write_(xml_);
    xml_.clear();
  }

  void finish(Notes& notes) override {
    append_way(xml_, open_, {});
    if (!root_ && !some_root_.empty()) {
      root_ = {0, some_root_};
      if (some_root_.ends_with("/>")) root_->start_tag.erase(some_root_.size() - 2, 1);
    }
    begin();
    if (!is_one_root()) xml_ += fmt::format("</{}>\n", root().name());
    write_(xml_);
    notes.merge(notes_);
  }

 private:
  static constexpr std::size_t kHeldBack = 1 << 20;  // so that a small job that fails has printed nothing

  [[nodiscard]] bool is_one_root() const { return is_wrapper_ && records_ == 1; }
  [[nodiscard]] OpenElement root() const { return root_.value_or(OpenElement{0, "<records>"}); }

  void begin() {
    if (std::exchange(has_begun_, true)) return;
    write_(std::string(kSubsetProlog) + (is_one_root() ? "" : root().start_tag + '\n'));
  }

  void add(const Stretch& stretch, std::string_view bytes) {
    if (!root_) {
      is_wrapper_ = stretch.first.empty();
      root_ = is_wrapper_ ? root() : stretch.first[0];
    }
    const std::size_t shared = !stretch.first.empty() && stands_for(stretch.first[0]) ? 1 : 0;
    Chain first(stretch.first.begin() + static_cast<std::ptrdiff_t>(shared), stretch.first.end());
    if (shared == 0 && !is_wrapper_) {
      notes_.insert(fmt::format("Some documents have another root or other namespaces, and stand whole within <{}>.",
                                printable(root().name())));
      if (!first.empty()) leave_default_namespace(first[0].start_tag);
    }
    append_way(xml_, open_, first);
    xml_ += bytes;
    open_.assign(stretch.last.begin() + static_cast<std::ptrdiff_t>(shared), stretch.last.end());
  }

  bool stands_for(const OpenElement& other) {
    const OpenElement own = root();
    if (is_wrapper_ || own.name() != other.name() || inherited_from(own.start_tag) != inherited_from(other.start_tag))
      return false;
    if (own.start_tag != other.start_tag)
      notes_.insert(fmt::format("The documents' roots <{}> are joined in one, which has the attributes of the first.",
                                printable(own.name())));
    return true;
  }

  void leave_default_namespace(std::string& start_tag) const {
    if (inherited_from(root().start_tag).contains("xmlns") && !inherited_from(start_tag).contains("xmlns"))
      start_tag.insert(start_tag.size() - 1, " xmlns=\"\"");
  }

  Write write_;
  std::string xml_;  ///< What comes after the root's start tag, and has not been written.
  std::optional<OpenElement> root_;
  std::string some_root_;
  Chain open_;  ///< Below the root.
  std::uint64_t records_ = 0;
  bool is_wrapper_ = false;
  bool has_begun_ = false;
  Notes notes_;
};

}  // namespace

std::unique_ptr<ChunkMaker> make_subset_maker(const ExtractPlan& plan) { return std::make_unique<SubsetMaker>(plan); }

std::unique_ptr<ChunkFile> make_subset_file(ChunkFile::Write write) {
  return std::make_unique<SubsetFile>(std::move(write));
}

}  // namespace statsreduce
