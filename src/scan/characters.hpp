#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace statsreduce {

struct CharacterCensus {
  std::uint64_t line_feeds = 0;
  bool non_ascii = false;
};

/// One wide pass over `text` from `from`, which must be followed by `kScanPadding` readable bytes. Appends to
/// `suspects` the offset of each control character, and of each `&` that does not start one of the commonest
/// references.
CharacterCensus survey_characters(std::string_view text, std::size_t from, std::vector<std::uint32_t>& suspects);

/// Appends the offset of each `<` and each `/>` in `text`, which must be padded likewise.
void find_tag_marks(std::string_view text, std::vector<std::uint32_t>& marks);

}  // namespace statsreduce
