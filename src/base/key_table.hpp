#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.hpp"

namespace statsreduce {

/// Numbers texts as they come. Each takes its bytes and 14 to 20 more, where a map of strings would take over 70.
class KeyTable {
 public:
  /// Its number, which is `size()` if it is new.
  std::uint32_t add(std::string_view key) {
    const std::size_t slot = slot_of(key);
    return slots_[slot] != kFree ? slots_[slot] : insert(key, slot);
  }
  [[nodiscard]] bool contains(std::string_view key) const { return slots_[slot_of(key)] != kFree; }

  /// Frees what only `add` and `contains` need.
  void stop_searching() { slots_ = std::vector<std::uint32_t>(); }

  [[nodiscard]] std::uint32_t size() const { return size_; }
  std::string_view operator[](std::uint32_t number) const {
    const Block& block = blocks_[number / kBlock];
    const std::uint64_t* const start = &block.starts[number % kBlock];
    return {block.bytes.data() + start[0], start[1] - start[0]};
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& blocks_& size_& slots_;
  }

 private:
  static constexpr std::uint32_t kFree = UINT32_MAX;
  static constexpr std::uint32_t kBlock = 4096;

  /// Growing one array of all keys would for a moment need thrice its size.
  struct Block {
    std::string bytes;
    std::vector<std::uint64_t> starts{0};

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& bytes& starts;
    }
  };

  /// Where it is, or would go.
  [[nodiscard]] std::size_t slot_of(std::string_view key) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = hash_text(key) & mask;
    while (slots_[slot] != kFree && (*this)[slots_[slot]] != key) slot = (slot + 1) & mask;
    return slot;
  }
  std::uint32_t insert(std::string_view key, std::size_t slot);

  std::vector<Block> blocks_;
  std::uint32_t size_ = 0;
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(256, kFree);
};

}  // namespace statsreduce
