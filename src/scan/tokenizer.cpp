#include "scan/tokenizer.hpp"

#include <fmt/core.h>

#include "scan/transition_parser.hpp"
#include "xml/decode.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

std::string href_of(std::string_view tag) {
  std::string href;
  for_each_attribute(tag, [&](std::string_view name, std::string_view raw) {
    std::string scratch;
    if (name == "href") href = decode(raw, Quoting::attribute, scratch);
  });
  return href;
}

}  // namespace

void Tokenizer::make_room(std::size_t tokens) {
  if (count + tokens < tape.size()) return;
  tape.resize(2 * count + tokens + 1);
  lowest.resize(tape.size() + 64);  // they are searched 64 at a time
}

void Tokenizer::drop_front(std::size_t tokens) {
  if (tokens == 0) return;
  count -= tokens;
  std::copy_n(tape.data() + tokens, count + 1, tape.data());
  std::copy_n(lowest.data() + tokens, count, lowest.data());
}

Transition* Tokenizer::resolve(State& from, std::uint32_t end) {
  const bool outside = is_outside(from);

  if (from.in_tag() && text[end] == '<') {
    throw SyntaxError(end,
                      fmt::format("the value of the attribute {} holds a '<' (write &lt;), or lacks its closing quote",
                                  from.last->name.substr(1)));
  }

  const std::string_view rest = text.substr(end);
  const bool include = find_included && !outside && !from.in_tag() && starts_include(rest);
  if (include) {
    const Markup tag = next_markup(rest, 0);
    if (!tag) return nullptr;
    if (const std::uint64_t input = find_included(href_of(tag.bytes)); input != 0) {
      const std::size_t length = element_end(rest, tag);
      return length == kNowhere ? nullptr : include_transition(from, rest.substr(0, length), input);
    }
  }

  const std::string_view markup = rest.substr(0, measure_markup(from, rest, static_cast<bool>(find_included)));
  if (markup.empty()) return nullptr;
  may_open_root = false;
  if (Transition* known = automaton_.find_transition(from, markup)) return known;
  try {
    return add(parse_transition(automaton_, from, markup), markup, !outside && !include);
  } catch (const SyntaxError& error) {
    throw SyntaxError(end + error.offset(), error.what());
  }
}

bool Tokenizer::skip_opaque(std::uint32_t& end) {
  while (end + 1 < text.size()) {
    if (text[end + 1] != '!' && text[end + 1] != '?') return true;
    const Markup markup = next_markup(text, end);
    if (!markup) break;
    if (markup.kind == Markup::declaration || markup.is_xml_declaration()) {
      throw SyntaxError(end, fmt::format("{} cannot stand inside an element; was a document cut short here?",
                                         quote(leading_bytes(markup.bytes, 20))));
    }
    has_met_remarks |= markup.kind != Markup::cdata;
    if (documents) opaque.emplace_back(end, static_cast<std::uint32_t>(markup.end));
    end = static_cast<std::uint32_t>(std::min(text.find('<', markup.end), text.size()));
  }
  return false;
}

Transition* Tokenizer::include_transition(State& from, std::string_view element, std::uint64_t input) {
  Path& path = automaton_.child(*from.element, next_markup(element, 0).name());
  Transition transition;
  transition.from = &from;
  transition.next = &automaton_.content_state(*from.element, &path);
  transition.lowest = 0;
  transition.included_input = input;
  transition.ops.push_back({Op::include, static_cast<std::uint16_t>(path.depth), 0,
                            static_cast<std::uint32_t>(element.size()), &path, from.last_child()});
  return add(std::move(transition), element, false);
}

Transition* Tokenizer::add(Transition transition, std::string_view markup, bool predictable) {
  Transition& added = automaton_.add_transition(std::move(transition), markup, predictable);
  observer_->prepare(added);
  return &added;
}

}  // namespace statsreduce
