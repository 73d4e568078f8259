#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace statsreduce {

/// A flat hash map from 64-bit words other than 0, for loops that look one up for each value of the input.
template <class Value>
class WordTable {
 public:
  [[nodiscard]] const Value* find(std::uint64_t word) const {
    const Slot& slot = slots_[place_of(word)];
    return slot.word != 0 ? &slot.value : nullptr;
  }

  /// Its value, which lasts until the next addition, and whether that is new.
  std::pair<Value&, bool> add(std::uint64_t word) {
    Slot* slot = &slots_[place_of(word)];
    if (slot->word != 0) return {slot->value, false};
    if (2 * ++size_ > slots_.size()) {
      rebuild(2 * slots_.size(), [](std::uint64_t) { return true; });
      slot = &slots_[place_of(word)];
    }
    slot->word = word;
    return {slot->value, true};
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  /// In no particular order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Slot& slot : slots_) {
      if (slot.word != 0) visit(slot.word, slot.value);
    }
  }

  template <class Stays>
  void keep_if(const Stays& stays) {
    size_ = 0;
    for_each([&](std::uint64_t word, const Value&) { size_ += stays(word) ? 1U : 0U; });
    rebuild(std::bit_ceil(2 * size_ + 2), stays);
  }

 private:
  struct Slot {
    std::uint64_t word = 0;
    Value value{};
  };

  /// Where it is, or would go.
  [[nodiscard]] std::size_t place_of(std::uint64_t word) const {
    std::size_t place = (word * 0x9e3779b97f4a7c15) >> shift_;
    while (slots_[place].word != word && slots_[place].word != 0) place = (place + 1) & (slots_.size() - 1);
    return place;
  }

  template <class Stays>
  [[gnu::noinline]] void rebuild(std::size_t slots, const Stays& stays) {
    std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots));
    shift_ = 64 - std::countr_zero(slots);
    for (Slot& slot : old) {
      if (slot.word != 0 && stays(slot.word)) slots_[place_of(slot.word)] = std::move(slot);
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(2);
  int shift_ = 63;
  std::size_t size_ = 0;
};

}  // namespace statsreduce
