#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/hash.hpp"
#include "sketch/build/attachments.hpp"

namespace statsreduce {

/// A value as it was written, in two words: its bytes if there are at most 16, and else a hash.
struct Spelling {
  std::uint64_t head = 0;
  std::uint64_t tail = 0;
  bool operator==(const Spelling&) const = default;
};

/// Counts spellings without decoding them. Open addressing, and so sparse that the first probe nearly always decides.
class SpellingTable {
 public:
  static constexpr std::uint64_t kEmpty = UINT64_MAX;  ///< No UTF-8 looks like this.

  struct Slot {
    Spelling spelling{kEmpty, 0};
    std::uint64_t count = 0;
    Rate rate = 0;
    std::uint16_t value = 0;    ///< Which of the counter's known values it spells.
    std::uint8_t last_day = 0;  ///< If it spells a month, as `last_day_of_month` gives it.
  };

  SpellingTable() { resize(4); }

  /// Where a spelling nearly always is, if it is in the table.
  [[nodiscard]] Slot* home(Spelling spelling) {
    return &slots_[((spelling.head + std::rotl(spelling.tail, 29)) * multiplier_) >> shift_];
  }

  /// Of two spellings with one home, the commoner moves there.
  [[nodiscard]] Slot* find(Spelling spelling) {
    Slot* const first = home(spelling);
    Slot* slot = first;
    for (; slot->spelling != spelling; slot = next(slot)) {
      if (slot->spelling.head == kEmpty) return nullptr;
    }
    if (slot->count <= first->count) return slot;
    std::swap(*slot, *first);
    return first;
  }

  void insert(const Slot& slot);
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }

 private:
  [[nodiscard]] Slot* next(Slot* slot) { return slot == &slots_.back() ? slots_.data() : slot + 1; }
  void resize(std::size_t slots);
  void place(const Slot& slot);

  std::vector<Slot> slots_;
  std::uint64_t multiplier_ = 0x9e3779b97f4a7c15;
  std::uint32_t shift_ = 0;
  std::uint32_t size_ = 0;
  std::uint32_t displaced_ = 0;
};

}  // namespace statsreduce
