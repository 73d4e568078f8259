#pragma once

#include <cstdint>
#include <string_view>

#include "xml/decode.hpp"

namespace statsreduce {

/// Which of XML's ways to write a character some raw values use: `>` or `&gt;`, `é` or `&#233;`, CDATA or none.
/// Values that agree on one way for each kind of character are the same text only if they are the same bytes.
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
