#include "base/key_table.hpp"

#include "base/fail.hpp"

namespace statsreduce {

std::uint32_t KeyTable::insert(std::string_view key, std::size_t slot) {
  const std::uint32_t number = size();
  if (number == kFree - 1) fail(Fault::unanswerable, "there are more than {} groups or distinct values", number);
  if (number % kBlock == 0) blocks_.emplace_back();
  Block& block = blocks_.back();
  block.bytes += key;
  block.starts.push_back(block.bytes.size());
  if (++size_ % kBlock == 0) {
    block.bytes.shrink_to_fit();
    block.starts.shrink_to_fit();
  }
  slots_[slot] = number;
  // A small table stays sparse, so that the commonest keys are found at the first try.
  const std::size_t room = slots_.size() < (1 << 16) ? slots_.size() / 8 : slots_.size() / 3 * 2;
  if (size() <= room) return number;
  const std::size_t slots = 2 * slots_.size();
  slots_ = std::vector<std::uint32_t>();  // before the larger one is made
  slots_.assign(slots, kFree);
  for (std::uint32_t known = 0; known < size(); ++known) {
    std::size_t free = hash_text((*this)[known]) & (slots - 1);
    while (slots_[free] != kFree) free = (free + 1) & (slots - 1);
    slots_[free] = known;
  }
  return number;
}

}  // namespace statsreduce
