#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

#include "rows/plain_copy.hpp"

namespace statsreduce {

/// Bytes that grow at the end. Unlike a string, it lends room that it has not cleared, and its appends are inlined.
class ByteBuffer {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::string_view view() const { return {bytes_.get(), size_}; }
  void clear() { size_ = 0; }

  /// Where to write up to `most` bytes. They count after `keep_until`.
  char* room(std::size_t most) {
    if (most >= capacity_ - size_) [[unlikely]]
      grow(most);
    return bytes_.get() + size_;
  }
  void keep_until(const char* end) { size_ = static_cast<std::size_t>(end - bytes_.get()); }

  void append(std::string_view text) { keep_until(copy_text(text, room(text.size()))); }
  void append_repeated(char byte, std::size_t count) { keep_until(std::fill_n(room(count), count, byte)); }

  void append_byte(char byte) { append_number(byte); }

  /// Little-endian.
  template <class Number>
  void append_number(Number number) {
    static_assert(std::endian::native == std::endian::little);
    const std::size_t end = size_ + sizeof number;
    std::memcpy(room(sizeof number), &number, sizeof number);
    size_ = end;
  }

  template <class Number>
  void overwrite(std::size_t offset, Number number) {
    std::memcpy(bytes_.get() + offset, &number, sizeof number);
  }

  /// What was appended, if it was only numbers of this type.
  template <class Number>
  [[nodiscard]] std::span<const Number> numbers() const {
    return {reinterpret_cast<const Number*>(bytes_.get()), size_ / sizeof(Number)};
  }

  /// Seven bits a byte, the lowest first.
  void append_varint(std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) append_byte(static_cast<char>(number | 0x80));
    append_byte(static_cast<char>(number));
  }

 private:
  using Bytes = char[];  // NOLINT(modernize-avoid-c-arrays): a vector would clear them

  [[gnu::noinline]] void grow(std::size_t more) {
    constexpr std::size_t least_spare = 64;
    const std::size_t wanted = std::max(capacity_ + capacity_ / 2, size_ + more + least_spare);
    auto larger = std::make_unique_for_overwrite<Bytes>(wanted);
    copy_text(view(), larger.get());
    bytes_ = std::move(larger);
    capacity_ = wanted;
  }

  std::unique_ptr<Bytes> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace statsreduce
