#include "tree/tree.hpp"

#include <bit>

#include "base/fail.hpp"
#include "base/invariant.hpp"
#include "xml/decode.hpp"
#include "xml/limits.hpp"
#include "xml/markup.hpp"

namespace statsreduce {

namespace {

/// What stands in `<!--text-->` or `<?target text?>`.
std::string_view text_of_remark(const Node& remark) {
  if (remark.path == nullptr) return remark.raw.substr(4, remark.raw.size() - 7);
  std::string_view text = remark.raw.substr(0, remark.raw.size() - 2).substr(2 + remark.path->name.size());
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

}  // namespace

Tree::Tree(Texts texts) : texts_(texts), start_(&automaton_.content_state(automaton_.document(), nullptr)) {
  nodes_[0].in_parts = true;
}

inline NodeId Tree::add(Node::Kind kind, const Path* path, std::string_view raw, const Shard* shard) {
  const NodeId id = size();
  nodes_.push_back({kind, kind == Node::element, open_, kind == Node::element ? UINT32_MAX : id + 1, path, raw, shard});
  return id;
}

void Tree::add_text_nodes(std::string_view run, const Shard* shard) {
  std::size_t text_begin = 0;
  std::string scratch;
  for (Markup markup = next_markup(run, 0);; markup = next_markup(run, markup.end)) {
    if (markup.kind == Markup::cdata) continue;
    const std::string_view text = run.substr(text_begin, markup.begin - text_begin);
    const bool is_empty = text.empty() || (text.front() == '<' && decode(text, Quoting::content, scratch).empty());
    if (!is_empty) add(Node::text, nullptr, text, shard);
    if (!markup) return;
    const Path* target = nullptr;
    if (markup.kind == Markup::instruction)
      target = &automaton_.child(automaton_.document(), markup.bytes.substr(2, name_end(markup.bytes, 2) - 2));
    add(Node::remark, target, markup.bytes, shard);
    text_begin = markup.end;
  }
}

void Tree::append(std::string_view xml, const Shard* shard, bool one_element) {
  if (std::has_single_bit(++appends_) && appends_ >= 64) automaton_.reorder();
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
  if (nodes_.size() == 1) nodes_[0].shard = shard;
  const NodeId outer = open_;
  const char* after_tag = xml.data();
  const auto add_text = [&](const char* end) {
    if (end <= after_tag) return;
    if (texts_ == Texts::nodes) return add_text_nodes({after_tag, end}, shard);
    if (texts_ == Texts::runs || open_ == outer) add(Node::text, nullptr, {after_tag, end}, shard);
  };
  for (const Token& token : tokenizer_.tokens()) {
    const char* const markup = xml.data() + token.end;
    const Transition& transition = *token.transition;
    if (transition.from->in_tag()) add(Node::attribute, transition.field, {xml.data() + token.begin, markup}, shard);
    for (const Op& op : transition.ops) {
      if (op.kind == Op::open) {
        add_text(markup + op.begin);
        open_ = add(Node::element, op.path, {}, shard);
      } else if (op.kind == Op::content) {
        after_tag = markup + op.end;
        nodes_[open_].raw = {after_tag, after_tag};
      } else if (op.kind == Op::close) {
        add_text(markup + op.begin);
        Node& element = nodes_[open_];
        element.raw = {element.raw.data(), markup + op.begin};
        element.in_parts = false;
        after_tag = markup + op.end;
        close();
      }
    }
  }
  if (tokenizer_.count == 0) add_text(xml.data() + xml.size());
}

void Tree::append_copy(std::string_view xml, const Shard* shard) {
  append({copies_.emplace_back(xml).append(kScanPadding, '\0').data(), xml.size()}, shard);
}

void Tree::append_name_below(NodeId parent, std::string_view name) {
  nodes_[add(Node::name_below, &automaton_.child(automaton_.document(), name), {}, nodes_[parent].shard)].parent =
      parent;
  nodes_[parent].end = size();
}

void Tree::close() {
  if (open_ == 0) return;
  nodes_[open_].end = size();
  open_ = nodes_[open_].parent;
}

void Tree::rewind(const Mark& mark) {
  invariant(mark.size <= size(), "a tree rewinds only to an earlier mark");
  nodes_.resize(mark.size);
  open_ = mark.open;
  copies_.resize(mark.copies);
  if (mark.size == 1 && automaton_.is_full()) automaton_.forget({}, *start_);
}

NodeId Tree::first_child(NodeId id) const {
  NodeId child = id + 1;
  while (child < end(id) && nodes_[child].kind == Node::attribute) ++child;
  return child;
}

std::string_view Tree::value(NodeId id, std::string& scratch) const {
  const Node& node = nodes_[id];
  if (node.kind == Node::remark) return text_of_remark(node);
  if (!node.in_parts)
    return decode(node.raw, node.kind == Node::attribute ? Quoting::attribute : Quoting::content, scratch);
  std::string whole;
  for (NodeId child = first_child(id); child < end(id); child = end(child)) {
    if (nodes_[child].kind != Node::remark) whole += value(child, scratch);
  }
  return scratch = std::move(whole);
}

std::string Tree::namespace_uri(NodeId id) const {
  const Node& node = nodes_[id];
  const std::size_t colon = node.name().find(':');
  if (node.path == nullptr || node.kind == Node::remark || (colon == kNowhere && node.kind == Node::attribute))
    return {};
  const std::string_view prefix = node.name().substr(0, colon == kNowhere ? 0 : colon);
  if (prefix == "xml") return "http://www.w3.org/XML/1998/namespace";
  // Declarations do not reach into an included shard.
  for (NodeId at = id; at != 0 && nodes_[at].shard == node.shard; at = nodes_[at].parent) {
    for (NodeId attribute = at + 1; attribute < end(at) && nodes_[attribute].kind == Node::attribute; ++attribute) {
      const std::string_view name = nodes_[attribute].name();
      if (prefix.empty() ? name == "xmlns" : name.starts_with("xmlns:") && name.substr(6) == prefix) {
        std::string scratch;
        return std::string(value(attribute, scratch));
      }
    }
  }
  return {};
}

}  // namespace statsreduce
