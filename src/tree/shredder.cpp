#include "tree/shredder.hpp"

#include <bit>

#include "base/fail.hpp"
#include "base/invariant.hpp"
#include "xml/decode.hpp"
#include "xml/limits.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

struct PathChoice {
  bool is_made;
  bool is_kept;
};

}  // namespace

bool Shredder::keeps(Path& path) const {
  auto& choice = path.attachment.as<PathChoice>();
  if (!choice.is_made) choice = {true, path.depth == 0 || projection_.keeps(path)};
  return choice.is_kept;
}

void Shredder::prepare(Transition& transition) {
  std::vector<Action> actions;
  if (transition.from->in_tag() && keeps(*transition.field)) {
    const Node::Kind kind = is_namespace_declaration(transition.field->name) ? Node::declaration : Node::attribute;
    actions.push_back({.kind = Action::attribute, .node = kind, .path = transition.field});
  }
  const bool has_texts = projection_.texts() != TextNodes::none;
  std::uint32_t order = 0;
  for (const Op& op : transition.ops) {
    ++order;
    if (op.kind == Op::attribute || op.kind == Op::include || !keeps(*op.path)) continue;
    const auto add = [&](Action::Kind kind, std::uint32_t offset) {
      actions.push_back({kind, Node::element, keeps(*op.path->parent), order, offset, 0, op.path});
    };
    if (has_texts && op.kind != Op::content) add(Action::text_before_tag, op.begin);
    if (op.kind == Op::open) add(Action::open, op.begin);
    if (op.kind == Op::content) {
      if (!actions.empty() && actions.back().kind == Action::open) {
        actions.back().tag_bytes = op.end - actions.back().offset;
      } else {
        add(Action::content, op.end);
      }
    }
    if (op.kind == Op::close) add(Action::close, op.begin);
    if (has_texts && op.kind != Op::open) add(Action::end_of_tag, op.end);
  }
  invariant(transition.sum.elements() < Transition::kWidth, "the tree has room for what one token adds");
  Program program{};
  if (!actions.empty()) {
    const std::vector<Action>& kept = actions_.emplace_back(std::move(actions));
    program = {kept.data(), kept.data() + kept.size()};
  }
  transition.attachment.as<Program>() = program;
}

/// The end of a tree while nodes are added, in few enough words to stay in registers.
template <bool HasTexts>
class Shredder::Cursor {
 public:
  Cursor(Shredder& shredder, Tree& tree, const char* text) : shredder_(shredder), tree_(tree), text_(text) { load(); }

  const char* after_tag = nullptr;

  [[nodiscard]] NodeId size() const { return size_; }

  void store() const {
    tree_.size_ = size_;
    tree_.open_ = open_;
  }

  /// For the actions of one token.
  [[gnu::always_inline]] void make_room() {
    if (size_ < room_) [[likely]]
      return;
    store();
    load();
  }

  [[gnu::always_inline]] void act(const Action& action, const Token& token) {
    const char* const place = text_ + token.end + action.offset;
    if (action.kind == Action::attribute) {
      nodes_[size_] = {action.path, text_ + token.begin, 0,           token.end - token.begin,
                       open_,       size_ + 1,           action.node, false};
      ++size_;
    } else if (action.kind == Action::open) {
      nodes_[size_] = {action.path,   place, action.tag_bytes, 0, open_, Node::kOpen,
                       Node::element, true,  action.is_direct};
      open_ = size_++;
    } else if (action.kind == Action::close) {
      Node& element = nodes_[open_];
      element.raw_bytes = static_cast<std::uint32_t>(place - element.start) - element.tag_bytes;
      element.in_parts = false;
      element.end = size_;
      open_ = element.parent;
    } else if (!HasTexts || action.kind == Action::content) {
      nodes_[open_].tag_bytes = static_cast<std::uint32_t>(place - nodes_[open_].start);
    } else if (action.kind == Action::end_of_tag) {
      after_tag = place;
    } else if (place > after_tag) {
      store();
      shredder_.add_text(tree_, {after_tag, place});
      load();
    }
  }

 private:
  /// A transition has either one tag, or no more than fit its width.
  static constexpr NodeId kMostOfOneToken = Transition::kWidth;

  [[gnu::always_inline]] void load() {
    tree_.make_room(kMostOfOneToken + 1);
    nodes_ = tree_.nodes_.data();
    room_ = static_cast<NodeId>(tree_.nodes_.size()) - kMostOfOneToken;
    size_ = tree_.size_;
    open_ = tree_.open_;
  }

  Shredder& shredder_;
  Tree& tree_;
  const char* const text_;
  Node* nodes_ = nullptr;
  NodeId size_ = 0, open_ = 0, room_ = 0;
};

template <bool HasTexts>
void Shredder::add_each(Tree& tree, std::span<const Token> tape, const char* text, std::span<Ops> records) {
  Cursor<HasTexts> cursor(*this, tree, text);
  const auto program_of = [](const Token& token) { return token.transition->attachment.as<Program>(); };
  for (Ops& record : records) {
    cursor.after_tag = record.start;
    // The first and the last token may be shared with the neighbours.
    const Token* token = &tape[record.first.token];
    const Token* const last = &tape[record.last.token];
    auto [action, end] = program_of(*token);
    while (action != end && action->order <= record.first.op) ++action;
    while (token != last) {
      if (action != end) {
        cursor.make_room();
        do cursor.act(*action, *token);
        while (++action != end);
      }
      const Program next = program_of(*++token);
      action = next.begin;
      end = next.end;
    }
    cursor.make_room();
    for (; action != end && action->order <= record.last.op + 1; ++action) cursor.act(*action, *token);
    record.end = cursor.size();
  }
  cursor.store();
}

void Shredder::add(Tree& tree, std::span<const Token> tape, const char* text, std::span<Ops> records) {
  if (projection_.texts() == TextNodes::none) return add_each<false>(tree, tape, text, records);
  add_each<true>(tree, tape, text, records);
}

void Shredder::add_text(Tree& tree, std::string_view run) {
  if (projection_.texts() == TextNodes::not_blank && trim(run).empty()) return;
  if (projection_.texts() == TextNodes::none || projection_.texts() == TextNodes::runs)
    return tree.add_leaf(Node::text, nullptr, run);
  std::size_t text_begin = 0;
  std::string scratch;
  for (Markup markup = next_markup(run, 0);; markup = next_markup(run, markup.end)) {
    if (markup.kind == Markup::cdata) continue;
    const std::string_view text = run.substr(text_begin, markup.begin - text_begin);
    const bool is_empty = text.empty() || (text.front() == '<' && decode(text, Quoting::content, scratch).empty());
    if (!is_empty) tree.add_leaf(Node::text, nullptr, text);
    if (!markup) return;
    const Path* target = nullptr;
    if (markup.kind == Markup::instruction) target = &name(markup.bytes.substr(2, name_end(markup.bytes, 2) - 2));
    tree.add_leaf(Node::remark, target, markup.bytes);
    text_begin = markup.end;
  }
}

TextShredder::TextShredder(const Projection& projection)
    : shredder_(projection), start_(&automaton_.content_state(automaton_.document(), nullptr)) {
  tokenizer_.set_observer(shredder_);
}

void TextShredder::add(Tree& tree, std::string_view xml, bool one_element) {
  if (std::has_single_bit(++additions_) && additions_ >= 64) automaton_.reorder();
  tokenizer_.text = xml;
  tokenizer_.at = 0;
  tokenizer_.count = 0;
  tokenizer_.state = start_;
  tokenizer_.ends_with_element = one_element;
  try {
    tokenizer_.run();
  } catch (const SyntaxError& error) {
    fail(Fault::input, "the sketch is damaged: {}", error.what());
  }
  if (tokenizer_.at > xml.size()) fail(Fault::input, "the sketch is damaged: a record is cut short");
  const std::span<const Token> tape = tokenizer_.tokens();
  if (!tape.empty()) {
    Shredder::Ops all{{}, {tape.size() - 1, tape.back().transition->ops.size()}, xml.data()};
    shredder_.add(tree, tape, xml.data(), {&all, 1});
  } else if (!xml.empty()) {
    shredder_.add_text(tree, xml);
  }
}

void TextShredder::add_copy(Tree& tree, std::string_view xml, std::string& copy) {
  copy.assign(xml).append(kScanPadding, '\0');
  add(tree, {copy.data(), xml.size()});
}

void TextShredder::add_name_below(Tree& tree, NodeId parent, std::string_view name) {
  tree.add_name_below(parent, shredder_.name(name));
}

void TextShredder::forget_if_full() {
  if (!is_full()) return;
  automaton_.forget({}, *start_);
  shredder_.forget_names();
  shredder_.flush({});
  automaton_.for_each_transition([&](Transition& transition) { shredder_.prepare(transition); });
}

}  // namespace statsreduce
