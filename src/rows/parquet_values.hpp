#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/hash.hpp"
#include "rows/byte_buffer.hpp"

// The two ways in which we store values: plainly, and as indices into a dictionary.

namespace statsreduce {

/// A boolean takes a byte, until its page is packed.
template <class Number>
void append_plain(Number number, ByteBuffer& out) {
  out.append_number(number);
}

inline void append_plain(std::string_view text, ByteBuffer& out) {
  out.append_number(static_cast<std::uint32_t>(text.size()));
  out.append(text);
}

/// Numbers distinct values in the order in which they come. Doubles are told apart by their bits, so -0 stays -0.
template <class Value>
class Dictionary {
 public:
  /// That of a new value is the old `size()`.
  std::uint32_t index_of(Value value) {
    if (2 * std::size_t{size_} >= slots_.size()) [[unlikely]]
      grow();
    const std::uint32_t hash = hash_of(value);
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t place = hash & mask;; place = (place + 1) & mask) {
      Slot& slot = slots_[place];
      if (!slot.is_used()) return insert(value, hash, slot);
      if (slot.hash == hash && is_at(slot.offset, value)) return slot.size_after - 1;
    }
  }

  [[nodiscard]] std::uint32_t size() const { return size_; }
  /// The values in order, in the plain encoding.
  [[nodiscard]] std::string_view page() const { return plain_.view(); }
  /// As if it had just grown. The true figure jumps, and in a wide table may do so in all columns at once.
  [[nodiscard]] std::size_t memory() const { return plain_.size() * 3 / 2 + 4 * sizeof(Slot) * size_; }

 private:
  static constexpr bool kIsText = std::is_same_v<Value, std::string_view>;

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t offset = 0;      ///< In `plain_`.
    std::uint32_t size_after = 0;  ///< Of the dictionary, once this value was in it.

    [[nodiscard]] bool is_used() const { return size_after > 0; }
  };

  static std::uint32_t hash_of(Value value) {
    if constexpr (kIsText) {
      return static_cast<std::uint32_t>(hash_text(value));
    } else {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &value, sizeof value);
      return static_cast<std::uint32_t>(scramble(bits));
    }
  }

  [[nodiscard]] bool is_at(std::uint32_t offset, Value value) const {
    const char* stored = plain_.view().data() + offset;
    if constexpr (kIsText) {
      std::uint32_t length = 0;
      std::memcpy(&length, stored, sizeof length);
      return value == std::string_view(stored + sizeof length, length);
    } else {
      return std::memcmp(stored, &value, sizeof value) == 0;
    }
  }

  std::uint32_t insert(Value value, std::uint32_t hash, Slot& slot) {
    slot = {hash, static_cast<std::uint32_t>(plain_.size()), size_ + 1};
    append_plain(value, plain_);
    return size_++;
  }

  [[gnu::noinline]] void grow() {
    constexpr std::size_t fewest_slots = 16;
    std::vector<Slot> larger(std::max(fewest_slots, 2 * slots_.size()));
    const std::size_t mask = larger.size() - 1;
    for (const Slot& slot : slots_) {
      if (!slot.is_used()) continue;
      std::size_t place = slot.hash & mask;
      while (larger[place].is_used()) place = (place + 1) & mask;
      larger[place] = slot;
    }
    slots_ = std::move(larger);
  }

  ByteBuffer plain_;
  std::vector<Slot> slots_;
  std::uint32_t size_ = 0;
};

}  // namespace statsreduce
