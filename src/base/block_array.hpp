#pragma once

#include <cstddef>
#include <vector>

namespace statsreduce {

/// An array that grows a block at a time. A vector would for a moment need thrice its size, and the allocator is slow
/// to give back what it leaves behind.
template <class Item>
class BlockArray {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  Item& operator[](std::size_t i) { return blocks_[i / kBlock][i % kBlock]; }
  const Item& operator[](std::size_t i) const { return blocks_[i / kBlock][i % kBlock]; }

  /// With items that are made by default.
  [[gnu::noinline]] void grow_to(std::size_t size) {
    for (; size_ < size; ++size_) {
      if (size_ % kBlock == 0) blocks_.emplace_back().reserve(size_ == 0 ? 1 : kBlock);
      blocks_.back().emplace_back();
    }
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& blocks_& size_;
  }

 private:
  static constexpr std::size_t kBlock = 4096;

  std::vector<std::vector<Item>> blocks_;
  std::size_t size_ = 0;
};

}  // namespace statsreduce
