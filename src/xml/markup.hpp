#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/text.hpp"

// A plain lexer that finds where markup starts and ends. It checks nothing and is safe on any bytes. It serves all
// that is off the hot path; the tokenizer is what accepts or refuses a document.

namespace statsreduce {

constexpr std::size_t kNowhere = std::string_view::npos;

/// Ill-formed XML, at an offset in the bytes that the thrower was given.
class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(std::size_t offset, const std::string& cause) : std::runtime_error(cause), offset_(offset) {}
  [[nodiscard]] std::size_t offset() const { return offset_; }

 private:
  std::size_t offset_;
};

struct Markup {
  enum Kind { start_tag, empty_tag, end_tag, comment, instruction, cdata, declaration, none };

  Kind kind = none;  ///< `none` if there is no more, or if it does not end within the text.
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string_view bytes;

  explicit operator bool() const { return kind != none; }
  [[nodiscard]] bool opens() const { return kind == start_tag || kind == empty_tag; }
  [[nodiscard]] bool is_tag() const { return kind == start_tag || kind == empty_tag || kind == end_tag; }
  [[nodiscard]] bool is_xml_declaration() const {
    return kind == instruction && bytes.starts_with("<?xml") && is_space(bytes[5]);
  }
  [[nodiscard]] std::string_view name() const;
};

/// The first markup at or after `from`. For `none`, `begin` is its `<` or the text's end.
Markup next_markup(std::string_view text, std::size_t from);

/// The first start, empty or end tag at or after `from`.
Markup next_tag(std::string_view text, std::size_t from);

/// Where the element that `start` opens ends, or `kNowhere` if not within the text.
std::size_t element_end(std::string_view text, const Markup& start);

/// The end of the name that starts at `from`.
std::size_t name_end(std::string_view text, std::size_t from);

/// Calls `visit(name, raw value)` for each attribute of a start tag. Both are views into `tag`.
template <class Visit>
void for_each_attribute(std::string_view tag, Visit visit) {
  for (std::size_t at = name_end(tag, 1);;) {
    const std::size_t equals = tag.find('=', at);
    std::size_t open = equals;
    while (open < tag.size() && tag[open] != '"' && tag[open] != '\'') ++open;
    const std::size_t close = open >= tag.size() ? kNowhere : tag.find(tag[open], open + 1);
    if (close == kNowhere) return;
    visit(trim(tag.substr(at, equals - at)), tag.substr(open + 1, close - open - 1));
    at = close + 1;
  }
}

/// Copies a text with some of its parts replaced, from left to right.
class Splicer {
 public:
  Splicer(std::string_view text, std::string& out) : text_(text), out_(out) {}

  /// `part` is a view into the text.
  void replace(std::string_view part, std::string_view with) {
    const auto begin = static_cast<std::size_t>(part.data() - text_.data());
    out_.append(text_, copied_, begin - copied_).append(with);
    copied_ = begin + part.size();
  }
  void finish() { out_.append(text_, copied_); }

 private:
  std::string_view text_;
  std::string& out_;
  std::size_t copied_ = 0;
};

}  // namespace statsreduce
