#include "base/text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

namespace statsreduce {
namespace {

/// Calls `visit(bytes, code point)` for each character. A byte that is not UTF-8 has a negative code point.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t code = -1;
    const auto read = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &code);
    const auto length = static_cast<std::size_t>(std::max<utf8proc_ssize_t>(read, 1));
    visit(text.substr(0, length), code);
    text.remove_prefix(length);
  }
}

std::string in_case(std::string_view utf8, utf8proc_int32_t (*change)(utf8proc_int32_t)) {
  std::string changed;
  for_each_character(utf8, [&](std::string_view bytes, int code) {
    constexpr int sharp_s = 0xDF;  // its capital is two letters
    if (code < 0) {
      changed += bytes;
    } else if (code == sharp_s && change(code) != code) {
      changed += "SS";
    } else {
      append_character(changed, static_cast<std::uint32_t>(change(code)));
    }
  });
  return changed;
}

std::size_t width_of(int code) { return code < 0 ? 1 : static_cast<std::size_t>(utf8proc_charwidth(code)); }

bool reorders_text(int code) { return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069); }

}  // namespace

std::string_view leading_bytes(std::string_view utf8, std::size_t bytes) {
  if (utf8.size() <= bytes) return utf8;
  while (bytes > 0 && is_continuation_byte(utf8[bytes])) --bytes;
  return utf8.substr(0, bytes);
}

std::string_view leading_characters(std::string_view utf8, std::size_t count) {
  std::size_t end = 0;
  for (; end < utf8.size() && (count > 0 || is_continuation_byte(utf8[end])); ++end)
    count -= is_continuation_byte(utf8[end]) ? 0U : 1U;
  return utf8.substr(0, end);
}

void append_character(std::string& utf8, std::uint32_t code_point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes.data());
  utf8.append(bytes.begin(), bytes.begin() + length);
}

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string unicode_lower(std::string_view utf8) { return in_case(utf8, utf8proc_tolower); }

std::string unicode_upper(std::string_view utf8) { return in_case(utf8, utf8proc_toupper); }

std::string collapse(std::string_view text, std::string_view spaces) {
  std::string result;
  for (std::size_t at = text.find_first_not_of(spaces); at != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(spaces, at);
    if (!result.empty()) result += ' ';
    result += text.substr(at, end - at);
    at = text.find_first_not_of(spaces, end);
  }
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t at = text.find_first_not_of(separator); at != std::string_view::npos;) {
    const std::size_t end = text.find(separator, at);
    parts.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(separator, end);
  }
  return parts;
}

std::string without_percent_escapes(std::string_view reference) {
  std::string path;
  for (std::size_t at = 0; at < reference.size(); ++at) {
    unsigned byte = 0;
    const bool escape =
        reference[at] == '%' && at + 2 < reference.size() &&
        std::from_chars(&reference[at + 1], &reference[at + 1] + 2, byte, 16).ptr == &reference[at + 1] + 2;
    path += escape ? static_cast<char>(byte) : reference[at];
    at += escape ? 2 : 0;
  }
  return path;
}

std::string printable(std::string_view text) {
  std::string result;
  for_each_character(text, [&](std::string_view bytes, int code) {
    if (code == '\n') {
      result += "\\n";
    } else if (code == '\t') {
      result += "\\t";
    } else if (code < 0x20 || code == 0x7F) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
    } else if ((code >= 0x80 && code < 0xA0) || reorders_text(code)) {
      result += fmt::format("\\u{:04x}", code);
    } else {
      result += bytes;
    }
  });
  return result;
}

std::string printable_lines(std::string_view text) {
  std::string lines;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1))
    lines += printable(text.substr(0, end)) + '\n';
  return lines + printable(text);
}

std::string quote(std::string_view text) { return '"' + fit_width(printable(leading_bytes(text, 400)), 80) + '"'; }

std::string shell_word(std::string_view text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-./@:=,+%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + '\'';
}

std::size_t display_width(std::string_view utf8) {
  std::size_t width = 0;
  for_each_character(utf8, [&](std::string_view, int code) { width += width_of(code); });
  return width;
}

std::string fit_width(std::string_view utf8, std::size_t width) {
  if (display_width(utf8) <= width) return std::string(utf8);
  std::string result;
  std::size_t used = 0;
  for_each_character(utf8, [&](std::string_view bytes, int code) {
    used += width_of(code);
    if (used < width) result += bytes;
  });
  return result + "…";
}

std::string size_option(std::uint64_t bytes) {
  constexpr std::uint64_t mebibyte = 1 << 20;
  return bytes >= 4 * mebibyte || bytes % mebibyte == 0 ? fmt::format("{}M", (bytes + mebibyte - 1) / mebibyte)
                                                        : fmt::format("{}K", (bytes + 1023) / 1024);
}

std::string bar(double fraction, std::size_t width) {
  constexpr std::array parts{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths =
      static_cast<std::size_t>(std::lround(std::clamp(fraction, 0.0, 1.0) * static_cast<double>(8 * width)));
  std::string text;
  for (std::size_t i = 0; i < eighths / 8; ++i) text += "█";
  return text + parts[eighths % 8];
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.{}f} {}", bytes, unit > 0 && bytes < 99.95 ? 1 : 0, units[unit]);
}

std::string with_commas(std::string digits) {
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string count_of(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

}  // namespace statsreduce
