#include "xml/markup.hpp"

namespace statsreduce {
namespace {

std::size_t after(std::string_view text, std::string_view terminator, std::size_t from) {
  const std::size_t found = text.find(terminator, from);
  return found == kNowhere ? kNowhere : found + terminator.size();
}

/// Most tags follow the last so closely that a call of the library would take longer than the search.
std::size_t find_near(std::string_view text, char wanted, std::size_t from) {
  for (const std::size_t near = std::min(text.size(), from + 8); from < near; ++from) {
    if (text[from] == wanted) return from;
  }
  return text.find(wanted, from);
}

std::size_t tag_end(std::string_view text, std::size_t at) {
  for (; at < text.size(); ++at) {
    const char c = text[at];
    if (c > '>') continue;  // as most of a tag is
    if (c == '>') return at + 1;
    if ((c == '"' || c == '\'') && (at = text.find(c, at + 1)) == kNowhere) break;
  }
  return kNowhere;
}

/// A DOCTYPE's internal subset holds declarations, comments and instructions of its own.
std::size_t declaration_end(std::string_view text, std::size_t at) {
  std::size_t depth = 1;
  while ((at = text.find_first_of("<>\"'", at)) != kNowhere) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("<!--")) {
      at = after(text, "-->", at + 4);
    } else if (rest.starts_with("<?")) {
      at = after(text, "?>", at + 2);
    } else if (rest.front() == '<') {
      ++depth;
      ++at;
    } else if (rest.front() == '>') {
      if (++at; --depth == 0) return at;
    } else {
      at = after(text, rest.substr(0, 1), at + 1);
    }
  }
  return kNowhere;
}

bool is_name_byte(char c) {
  return static_cast<unsigned char>(c) >= 0x80 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == ':' ||
         c == '_' || c == '-' || c == '.';
}

}  // namespace

std::string_view Markup::name() const {
  const std::size_t from = kind == end_tag ? 2 : 1;
  return bytes.substr(from, name_end(bytes, from) - from);
}

Markup next_markup(std::string_view text, std::size_t from) {
  const std::size_t begin = std::min(find_near(text, '<', from), text.size());
  const std::string_view rest = text.substr(begin);
  Markup::Kind kind = Markup::none;
  std::size_t end = kNowhere;
  if (rest.size() < 2) {
    // not yet known
  } else if (rest[1] == '/') {
    kind = Markup::end_tag;
    end = tag_end(text, begin);
  } else if (rest[1] == '?') {
    kind = Markup::instruction;
    end = after(text, "?>", begin + 2);
  } else if (rest[1] != '!') {
    end = tag_end(text, begin);
    kind = end != kNowhere && text[end - 2] == '/' ? Markup::empty_tag : Markup::start_tag;
  } else if (rest.starts_with("<!--")) {
    kind = Markup::comment;
    end = after(text, "-->", begin + 4);
  } else if (rest.starts_with("<![CDATA[")) {
    kind = Markup::cdata;
    end = after(text, "]]>", begin + 9);
  } else {
    kind = Markup::declaration;
    end = declaration_end(text, begin + 2);
  }
  if (end == kNowhere) return {Markup::none, begin, begin, {}};
  return {kind, begin, end, rest.substr(0, end - begin)};
}

Markup next_tag(std::string_view text, std::size_t from) {
  Markup markup = next_markup(text, from);
  while (markup && !markup.is_tag()) markup = next_markup(text, markup.end);
  return markup;
}

std::size_t element_end(std::string_view text, const Markup& start) {
  std::size_t depth = 0;
  for (Markup tag = start; tag; tag = next_tag(text, tag.end)) {
    if (tag.kind == Markup::start_tag) ++depth;
    if (tag.kind == Markup::end_tag) --depth;
    if (depth == 0) return tag.end;
  }
  return kNowhere;
}

std::size_t name_end(std::string_view text, std::size_t from) {
  while (from < text.size() && is_name_byte(text[from])) ++from;
  return from;
}

}  // namespace statsreduce
