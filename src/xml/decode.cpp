#include "xml/decode.hpp"

#include <array>
#include <charconv>
#include <utility>

#include "xml/markup.hpp"

namespace statsreduce {
namespace {

constexpr std::array<std::pair<std::string_view, char>, 5> kBuiltIn{
    {{"&lt;", '<'}, {"&gt;", '>'}, {"&amp;", '&'}, {"&quot;", '"'}, {"&apos;", '\''}}};

Reference read_character_number(std::string_view text) {
  const bool hexadecimal = text.starts_with("&#x");
  std::uint32_t code = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (hexadecimal ? 3 : 2), text.end(), code, hexadecimal ? 16 : 10);
  if (error == std::errc::invalid_argument || end == text.end() || *end != ';') return {};
  const bool valid = code > 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  return {valid ? Reference::character : Reference::invalid, static_cast<std::size_t>(end - text.begin()) + 1, code};
}

/// The first byte that does not stand for itself. Blocks without a branch inside are vectorised by the compiler.
std::size_t find_special(std::string_view raw, std::size_t at, Quoting quoting) {
  const char first = quoting == Quoting::content ? '<' : '\n';
  const char second = quoting == Quoting::content ? '<' : '\t';
  const auto special = [&](char c) {
    return static_cast<unsigned char>((c == '&') | (c == '\r') | (c == first) | (c == second));
  };
  for (constexpr std::size_t block = 32; at + block <= raw.size(); at += block) {
    unsigned char any = 0;
    for (std::size_t i = 0; i < block; ++i) any |= special(raw[at + i]);
    if (any != 0) break;
  }
  while (at < raw.size() && special(raw[at]) == 0) ++at;
  return at;
}

/// CRLF and CR are line feeds.
void append_cdata(std::string& text, std::string_view cdata) {
  for (std::size_t at = 0; (at = cdata.find('\r')) != kNowhere;) {
    text.append(cdata, 0, at).push_back('\n');
    cdata.remove_prefix(at + (cdata.substr(at).starts_with("\r\n") ? 2 : 1));
  }
  text += cdata;
}

/// Appends what the special bytes at the start of `rest` stand for, and returns how many they are.
std::size_t append_special(std::string& text, std::string_view rest, Quoting quoting) {
  if (rest.front() == '&') {
    Reference reference = read_reference(rest);
    if (reference.kind != Reference::character) reference = {};
    if (reference.code_point < 0x80) {
      text += static_cast<char>(reference.code_point);
    } else {
      append_character(text, reference.code_point);
    }
    return reference.length;
  }
  if (rest.front() == '<') {
    const Markup markup = next_markup(rest, 0);
    if (markup.kind == Markup::cdata) append_cdata(text, markup.bytes.substr(9, markup.end - 12));
    return markup ? markup.end : rest.size();
  }
  text += quoting == Quoting::content ? '\n' : ' ';
  return rest.starts_with("\r\n") ? 2 : 1;
}

}  // namespace

Reference read_reference(std::string_view text) {
  for (const auto& [spelling, character] : kBuiltIn) {
    if (text.starts_with(spelling))
      return {Reference::character, spelling.size(), static_cast<std::uint32_t>(character)};
  }
  if (text.starts_with("&#")) return read_character_number(text);
  const std::size_t end = name_end(text, 1);
  if (end == 1 || end == text.size() || text[end] != ';' || is_digit(text[1])) return {};
  return {Reference::entity, end + 1, 0};
}

std::string_view decode(std::string_view raw, Quoting quoting, std::string& scratch) {
  std::size_t special = find_special(raw, 0, quoting);
  if (special == raw.size()) return raw;
  scratch.clear();
  for (std::size_t at = 0;; special = find_special(raw, at, quoting)) {
    scratch.append(raw, at, special - at);
    if (special == raw.size()) return scratch;
    at = special + append_special(scratch, raw.substr(special), quoting);
  }
}

void append_escaped(std::string& xml, std::string_view text) {
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < 0x20) {
      xml.append("&#").append(std::to_string(c)).push_back(';');
    } else if (const auto* entity = std::ranges::find(kBuiltIn, c, &std::pair<std::string_view, char>::second);
               entity != kBuiltIn.end()) {
      xml += entity->first;
    } else {
      xml += c;
    }
  }
}

}  // namespace statsreduce
