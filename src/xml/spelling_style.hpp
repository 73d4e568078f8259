#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "xml/decode.hpp"

namespace statsreduce {

/// What a value holds, trimmed, if it is one CDATA section.
std::optional<std::string_view> within_cdata(std::string_view raw);

/// Which of XML's ways to write a character some raw values use: `>` or `&gt;`, `é` or `&#233;`.
/// Values that agree on one way for each kind of character are the same text only if they are the same bytes,
/// apart from a CDATA section around all of them.
class SpellingStyle {
 public:
  SpellingStyle() = default;
  SpellingStyle(std::string_view raw, Quoting quoting);

  bool operator==(const SpellingStyle&) const = default;

  void add(SpellingStyle other) { ways_ |= other.ways_; }
  [[nodiscard]] bool is_consistent() const;
  /// Every character stands for itself.
  [[nodiscard]] bool is_literal() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& ways_;
  }

 private:
  std::uint64_t ways_ = 0;  ///< A group of bits for each kind of character, with a bit for each way.
};

}  // namespace statsreduce
