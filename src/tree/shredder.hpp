#pragma once

#include <deque>
#include <span>
#include <vector>

#include "outline/unit_reader.hpp"
#include "tree/projection.hpp"
#include "tree/tree.hpp"

namespace statsreduce {

/// Puts tokens on a tree. Each transition knows, once, what it adds. For `//order` and `qty`:
///
///   value   markup                     actions
///   (none)  <order id="                open
///   7       "><qty>                    content, open
///   2       </qty><note>               close
///   soon    </note><paid>              none: this token costs one load and one test
class Shredder final : public FieldObserver {
 public:
  /// The projection must outlive it.
  explicit Shredder(const Projection& projection) : projection_(projection) {}

  void prepare(Transition& transition) override;
  void flush(const NodeOfPath& /*node_of*/) override { actions_.clear(); }

  /// A record, or any run of ops on a tape.
  struct Ops {
    TapePosition first, last;
    const char* start;  ///< Text nodes are taken from here on.
    NodeId end = 0;     ///< `add` sets it, past its nodes.
  };

  /// Adds what each opens, below the tree's open element. The tokens' offsets are in `text`.
  void add(Tree& tree, std::span<const Token> tape, const char* text, std::span<Ops> records);
  /// Text that stands directly in the open element.
  void add_text(Tree& tree, std::string_view run);

  /// A path with just this name, which lasts until `forget_names`.
  const Path& name(std::string_view name) { return names_.child(names_.document(), name); }
  [[nodiscard]] bool has_many_names() const { return names_.is_full(); }
  void forget_names() { names_.forget({}, names_.content_state(names_.document(), nullptr)); }

 private:
  struct Action {
    enum Kind : std::uint8_t { attribute, open, content, close, text_before_tag, end_of_tag };
    Kind kind = open;
    Node::Kind node = Node::element;
    bool is_direct = true;
    std::uint32_t order = 0;      ///< 0 for the token's value, and then one more than its op's place.
    std::uint32_t offset = 0;     ///< In the markup: where its tag starts or ends.
    std::uint32_t tag_bytes = 0;  ///< For an open whose whole tag is in the markup, which then needs no `content`.
    const Path* path = nullptr;
  };
  struct Program {
    const Action* begin;
    const Action* end;
  };

  bool keeps(Path& path) const;
  template <bool HasTexts>
  class Cursor;
  template <bool HasTexts>
  void add_each(Tree& tree, std::span<const Token> tape, const char* text, std::span<Ops> records);

  const Projection& projection_;
  std::deque<std::vector<Action>> actions_;
  Automaton names_;
};

/// The same for XML that no scanner is reading: a context, or a record of a sketch.
class TextShredder {
 public:
  explicit TextShredder(const Projection& projection);

  /// Adds XML below the tree's open element. What it leaves open stays open. `xml` must be followed by `kScanPadding`
  /// readable bytes, and outlive its nodes.
  void add(Tree& tree, std::string_view xml, bool one_element = false);
  /// The same for XML that is neither padded nor lasting. `copy` gets the bytes.
  void add_copy(Tree& tree, std::string_view xml, std::string& copy);
  void add_name_below(Tree& tree, NodeId parent, std::string_view name);

  /// Whether what it has learned takes much memory.
  [[nodiscard]] bool is_full() const { return automaton_.is_full() || shredder_.has_many_names(); }
  /// Only while no tree has its nodes.
  void forget_if_full();

 private:
  Automaton automaton_;
  Shredder shredder_;
  Tokenizer tokenizer_{automaton_};
  State* start_;
  std::uint64_t additions_ = 0;
};

}  // namespace statsreduce
