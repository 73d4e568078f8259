#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace statsreduce {

struct CharacterCensus {
  std::uint64_t line_feeds = 0;
  std::string_view non_ascii;  ///< Valid UTF-8 just if the text is. It leaves out most of the ASCII.
};

/// One wide pass over `text` from `from`, which must be followed by `kScanPadding` readable bytes. Appends to
/// `suspects` the offset of each control character, and of each `&` that does not start one of the commonest
/// references. `scratch` will hold `non_ascii`.
CharacterCensus survey_characters(std::string_view text, std::size_t from, std::vector<std::uint32_t>& suspects,
                                  std::string& scratch);

/// The characters that a raw value decodes to, which must be padded likewise. Nothing if it has markup, a carriage
/// return, a zero byte or an uncommon reference.
std::optional<std::size_t> length_of_plain_value(std::string_view raw);

/// One bit for each of 64 numbers that is below `limit`.
std::uint64_t find_below(const std::int16_t* numbers, std::int16_t limit);

/// Appends the offset of each `<` and each `/>` in `text`, which must be padded likewise.
void find_tag_marks(std::string_view text, std::vector<std::uint32_t>& marks);

}  // namespace statsreduce
