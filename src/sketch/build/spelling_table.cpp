#include "sketch/build/spelling_table.hpp"

namespace statsreduce {

void SpellingTable::place(const Slot& slot) {
  Slot* at = home(slot.spelling);
  if (at->spelling.head != kEmpty) ++displaced_;
  while (at->spelling.head != kEmpty) at = next(at);
  *at = slot;
}

void SpellingTable::resize(std::size_t slots) {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots));
  shift_ = static_cast<std::uint32_t>(std::countl_zero(slots) + 1);
  displaced_ = 0;
  for (const Slot& slot : old) {
    if (slot.spelling.head != kEmpty) place(slot);
  }
}

void SpellingTable::insert(const Slot& slot) {
  ++size_;
  if (std::size_t{4} * size_ > slots_.size()) resize(2 * slots_.size());
  place(slot);
  // A second probe is a mispredicted branch. In a small table, some other multiplier avoids them all.
  for (int tries = 0; tries < 8 && size_ <= 32 && displaced_ > 0; ++tries) {
    multiplier_ = scramble(multiplier_) | 1;
    resize(slots_.size());
  }
}

}  // namespace statsreduce
