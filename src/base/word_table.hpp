#pragma once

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
      grow();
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

  /// For a look-up that is soon to come.
  void prefetch(std::uint64_t word) const { __builtin_prefetch(&slots_[home_of(word)]); }

 private:
  struct Slot {
    std::uint64_t word = 0;
    Value value{};
  };

  [[nodiscard]] std::size_t home_of(std::uint64_t word) const { return (word * 0x9e3779b97f4a7c15) >> shift_; }

  /// Where it is, or would go.
  [[nodiscard]] std::size_t place_of(std::uint64_t word) const {
    std::size_t place = home_of(word);
    while (slots_[place].word != word && slots_[place].word != 0) place = (place + 1) & (slots_.size() - 1);
    return place;
  }

  [[gnu::noinline]] void grow() {
    std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    --shift_;
    for (Slot& slot : old) {
      if (slot.word != 0) slots_[place_of(slot.word)] = std::move(slot);
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(2);
  int shift_ = 63;
  std::size_t size_ = 0;
};

}  // namespace statsreduce
