#pragma once

#include <cstdint>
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

/// Appends text so that it decodes to itself in content and in attributes.
void append_escaped(std::string& xml, std::string_view text);

}  // namespace statsreduce
