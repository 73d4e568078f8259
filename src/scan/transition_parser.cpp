#include "scan/transition_parser.hpp"

#include <fmt/core.h>

#include "xml/limits.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

bool is_quote(char c) { return c == '"' || c == '\''; }

class TransitionParser {
 public:
  TransitionParser(Automaton& automaton, State& from, std::string_view markup)
      : automaton_(automaton), text_(markup), state_(&from) {
    transition_.from = &from;
  }

  Transition parse() && {
    if (state_->in_tag()) {
      at_ = 1;
      finish_start_tag(*state_->element, state_);
    }
    while (at_ < text_.size()) {
      skip_space();
      if (text_.substr(at_).starts_with("</")) {
        end_tag();
      } else {
        start_tag();
      }
    }
    transition_.next = state_;
    find_field();
    find_sibling_boundary();
    return std::move(transition_);
  }

 private:
  void start_tag() {
    const std::size_t begin = at_++;
    Path& element = automaton_.child(*state_->element, name("an element name after '<' (write &lt; for the sign)"));
    if (element.depth > kDeepestNesting)
      refuse(begin, fmt::format("elements nest deeper than the limit of {}", kDeepestNesting));
    add(Op::open, begin, begin, element).previous = state_->last_child();
    transition_.sum += {1, 0};
    if (element.named_record) transition_.lowest = 0;
    finish_start_tag(element, nullptr);
  }

  /// Reads to the end of the tag, or to the next attribute's value.
  void finish_start_tag(Path& element, State* last_attribute) {
    const bool spaced = skip_space();
    if (skip(">")) {
      add(Op::content, at_, at_, element);
      const bool keyed = last_attribute != nullptr && is_key_attribute(last_attribute->last->name);
      state_ = &automaton_.content_state(element, keyed ? last_attribute->last : nullptr);
    } else if (skip("/>")) {
      add(Op::content, at_, at_, element);
      close(element, at_);
    } else {
      if (!spaced) expected(fmt::format("a space or the end of the tag <{}>", element.name));
      attribute(element, last_attribute);
    }
  }

  void attribute(Path& element, State* before) {
    const std::size_t begin = at_;
    const std::string_view given = name("an attribute or the end of the tag <{}>", element.name);
    Path& path = automaton_.child(element, std::string("@").append(given));
    std::size_t count = 1;
    for (const State* earlier = before; earlier != nullptr; earlier = earlier->before) {
      ++count;
      if (earlier->last == &path) refuse(begin, fmt::format("<{}> has the attribute {} twice", element.name, given));
    }
    if (count > kMostAttributes)
      refuse(begin, fmt::format("a tag has more attributes than the limit of {}", kMostAttributes));
    skip_space();
    if (!skip("=")) expected(fmt::format("'=' after the attribute {}", given));
    skip_space();
    if (at_ == text_.size() || !is_quote(text_[at_]))
      expected(fmt::format("a quoted value for the attribute {}", given));
    state_ = &automaton_.attribute_state(path, before, text_[at_++]);
    add(Op::attribute, at_, at_, path);
  }

  void end_tag() {
    const std::size_t begin = std::exchange(at_, at_ + 2);
    const std::string_view given = name("an element name after '</'");
    Path& element = *state_->element;
    if (element.depth == 0) refuse(begin, fmt::format("the end tag </{}> has no start tag", given));
    if (given != element.name)
      refuse(begin, fmt::format("mismatched tag: found </{}>, but <{}> is open", given, element.name));
    skip_space();
    if (!skip(">")) expected(fmt::format("'>' after </{}", given));
    close(element, begin);
  }

  void close(Path& element, std::size_t begin) {
    add(Op::close, begin, at_, element).previous = begin < at_ ? state_->last_child() : nullptr;
    transition_.lowest = std::min(transition_.lowest, static_cast<std::int16_t>(element.depth - 1));
    // Documents that follow each other are not siblings.
    state_ = &automaton_.content_state(*element.parent, element.depth > 1 ? &element : nullptr);
  }

  void find_field() {
    const State& from = *transition_.from;
    if (from.in_tag()) {
      transition_.field = from.last;
      if (from.before != nullptr && is_key_attribute(from.before->last->name) && is_value_attribute(from.last->name)) {
        transition_.key = from.before->last;
      }
    } else if (from.last_child() == nullptr && transition_.ops.front().kind == Op::close) {
      transition_.field = from.element;
      transition_.key = from.last;
    }
  }

  /// Only the outermost element that the transition closes can end at a boundary.
  void find_sibling_boundary() {
    const std::span<const Op> ops = transition_.ops;
    const auto closed_depth = [](const Op& op) { return op.kind == Op::close ? op.path->depth : UINT32_MAX; };
    const auto close = std::ranges::min_element(ops, {}, closed_depth);
    if (close->kind != Op::close || close + 1 == ops.end()) return;
    const Op& open = close[1];
    std::uint8_t next_elements = 0;
    for (const Op& op : ops) {
      if (&op > &open && closed_depth(op) == open.path->depth) return;
      if (&op != &open && op.kind == Op::open && op.path->named_record) return;
      if (&op >= &open && op.kind == Op::open) ++next_elements;
    }
    transition_.boundary = {open.path,
                            static_cast<std::uint16_t>(open.path->depth),
                            static_cast<std::uint8_t>(close - ops.begin()),
                            static_cast<std::uint8_t>(close->end),
                            static_cast<std::uint8_t>(open.begin),
                            next_elements};
  }

  /// `what` is expected here, and may have a `{}` for `element`.
  std::string_view name(std::string_view what, std::string_view element = {}) {
    const std::size_t end = name_end(text_, at_);
    if (end == at_ || is_digit(text_[at_]) || text_[at_] == '-' || text_[at_] == '.')
      expected(fmt::format(fmt::runtime(what), element));
    if (end - at_ > kLongestName) refuse(at_, fmt::format("a name is longer than the limit of {} bytes", kLongestName));
    const std::size_t begin = std::exchange(at_, end);
    return text_.substr(begin, end - begin);
  }

  Op& add(Op::Kind kind, std::size_t begin, std::size_t end, Path& path) {
    return transition_.ops.emplace_back(Op{kind, static_cast<std::uint16_t>(path.depth),
                                           static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end), &path});
  }

  bool skip(std::string_view wanted) {
    const bool found = text_.substr(at_).starts_with(wanted);
    if (found) at_ += wanted.size();
    return found;
  }

  bool skip_space() {
    const std::size_t begin = at_;
    while (at_ < text_.size() && is_space(text_[at_])) ++at_;
    return at_ > begin;
  }

  [[noreturn]] void expected(std::string_view what) const {
    refuse(at_, fmt::format("expected {}, but found {}", what, quote(leading_bytes(text_.substr(at_), 20))));
  }
  [[noreturn]] static void refuse(std::size_t at, const std::string& cause) { throw SyntaxError(at, cause); }

  Transition transition_;
  Automaton& automaton_;
  std::string_view text_;
  State* state_;
  std::size_t at_ = 0;
};

}  // namespace

std::size_t measure_markup(const State& state, std::string_view text, bool stop_at_include) {
  std::size_t measured = 0;
  std::int64_t depth = state.element->depth;
  const Path* still_open = state.element;  // the innermost of those that were
  for (std::size_t at = 0;;) {
    const bool in_tag = at == 0 && state.in_tag();
    const bool end_tag = !in_tag && text.substr(at).starts_with("</");
    // A second '<' is a mistake: stopping there lets the parser report it at once.
    for (++at; at < text.size() && text[at] != '>' && text[at] != '<' && !is_quote(text[at]);) ++at;
    if (at >= text.size() || (measured > 0 && at >= Transition::kWidth)) return measured;
    measured = ++at;
    if (text[at - 1] != '>') return measured;
    if (!in_tag) depth += end_tag ? -1 : 1;
    if (text[at - 2] == '/') --depth;
    if (depth < still_open->depth && still_open->parent != nullptr) still_open = still_open->parent;
    if (depth == still_open->depth && still_open->is_loose() && (end_tag || text[at - 2] == '/')) return measured;
    while (at < text.size() && at < Transition::kWidth && is_space(text[at])) ++at;
    const bool tag_follows = at + 1 < text.size() && text[at] == '<' && text[at + 1] != '!' && text[at + 1] != '?';
    if (depth <= 0 || !tag_follows || (stop_at_include && starts_include(text.substr(at)))) return measured;
  }
}

Transition parse_transition(Automaton& automaton, State& from, std::string_view markup) {
  return TransitionParser(automaton, from, markup).parse();
}

bool starts_include(std::string_view text) { return local_name(text.substr(1, name_end(text, 1) - 1)) == "include"; }

}  // namespace statsreduce
