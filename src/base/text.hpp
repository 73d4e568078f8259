#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace statsreduce {

constexpr bool is_space(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}
constexpr bool is_continuation_byte(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// `b` of `a:b`.
constexpr std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

inline std::size_t count_characters(std::string_view utf8) {
  return utf8.size() - static_cast<std::size_t>(std::ranges::count_if(utf8, is_continuation_byte));
}

/// At most `bytes` from the start, without cutting a character.
std::string_view leading_bytes(std::string_view utf8, std::size_t bytes);

std::string_view leading_characters(std::string_view utf8, std::size_t count);

void append_character(std::string& utf8, std::uint32_t code_point);
std::string ascii_lower(std::string_view text);
std::string unicode_lower(std::string_view utf8);
std::string unicode_upper(std::string_view utf8);

/// Trims, and turns each run of the characters in `spaces` into one blank.
std::string collapse(std::string_view text, std::string_view spaces);

/// The parts between separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The path that a URI reference means: `%20` is a space.
std::string without_percent_escapes(std::string_view reference);

/// Text that is safe on a terminal: control characters and broken UTF-8 become escapes.
std::string printable(std::string_view text);

/// The same, but line feeds stay.
std::string printable_lines(std::string_view text);

/// A user's value for a message: shortened, printable and in quotes.
std::string quote(std::string_view text);

/// One word for a POSIX shell.
std::string shell_word(std::string_view text);

/// Terminal columns that printable text takes.
std::size_t display_width(std::string_view utf8);

/// Shortens printable text to `width` columns, with an ellipsis.
std::string fit_width(std::string_view utf8, std::size_t width);

/// `1.5 GB`.
std::string format_bytes(double bytes);
/// A bar that fills `fraction` of `width` columns.
std::string bar(double fraction, std::size_t width);
/// `32M`, as `--size` takes it, rounded up.
std::string size_option(std::uint64_t bytes);

/// `1,234,567`.
std::string with_commas(std::string digits);
inline std::string with_commas(std::uint64_t number) { return with_commas(std::to_string(number)); }

/// `1 file`, `2 files`.
std::string count_of(std::uint64_t number, std::string_view noun);

}  // namespace statsreduce
