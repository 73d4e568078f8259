#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

// Turns raw values into text. Declared entities were expanded in front of the scanner, so only the five built-in ones
// and character references are left. Nothing here can fail: the scanner has judged each reference with the same
// `read_reference`, so acceptance never depends on what a sample keeps.

namespace statsreduce {

struct Reference {
  enum Kind {
    character,  ///< `&lt;` or `&#233;`
    entity,     ///< Any other `&name;`
    bare,       ///< An `&` that starts no reference, and stands for itself.
    invalid,    ///< The number of no character.
  };
  Kind kind = bare;
  std::size_t length = 1;
  std::uint32_t code_point = '&';
};

/// `text` starts with `&`.
Reference read_reference(std::string_view text);

enum class Quoting { content, attribute };

/// The text of an attribute's value, or of an element's content without its markup. It is a view of `raw` where that
/// needs no change, and else of `scratch`.
std::string_view decode(std::string_view raw, Quoting quoting, std::string& scratch);

enum class Ascii { or_other, only };

/// Whether a raw value has at most 64 bytes, and among them no `&`, no `<` and nothing below a blank. It reads whole
/// words, so the value must be padded.
template <Ascii Allowed = Ascii::or_other>
inline bool is_short_and_plain(std::string_view raw) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  // Marks the first byte that is below the limit, and perhaps some after it.
  const auto below = [](std::uint64_t word, std::uint64_t limit) {
    return (word - limit * ones) & ~word & 0x80 * ones;
  };
  if (raw.size() > 64) return false;
  for (std::size_t at = 0;; at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, raw.data() + at, sizeof word);
    std::uint64_t special = below(word, ' ') | below(word ^ '&' * ones, 1) | below(word ^ '<' * ones, 1);
    if (Allowed == Ascii::only) special |= word & 0x80 * ones;
    if (raw.size() - at < 8) return (special & ((std::uint64_t{1} << 8 * (raw.size() - at)) - 1)) == 0;
    if (special != 0) return false;
  }
}

/// Appends text so that it decodes to itself in content and in attributes.
void append_escaped(std::string& xml, std::string_view text);

}  // namespace statsreduce
