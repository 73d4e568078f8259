#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

// LEB128: seven bits a byte, the lowest first.

namespace statsreduce {

class MalformedArchive : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

constexpr std::size_t kLongestVarint = 10;

/// Returns its end.
inline char* put_varint(std::uint64_t number, char* out) {
  for (; number >= 0x80; number >>= 7) *out++ = static_cast<char>(number | 0x80);
  *out++ = static_cast<char>(number);
  return out;
}

inline void append_varint(std::uint64_t number, std::string& bytes) {
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number);
}

/// Reads bytes that may be damaged, and then throws `MalformedArchive`.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes = {}) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  [[nodiscard]] std::size_t left() const { return static_cast<std::size_t>(end_ - at_); }

  [[nodiscard]] std::uint8_t peek() const {
    if (at_ == end_) [[unlikely]]
      refuse("it ends too soon");
    return static_cast<std::uint8_t>(*at_);
  }

  std::uint8_t byte() {
    const std::uint8_t next = peek();
    ++at_;
    return next;
  }

  std::string_view take(std::uint64_t bytes) {
    if (bytes > left()) [[unlikely]]
      refuse("it ends too soon");
    at_ += bytes;
    return {at_ - bytes, bytes};
  }

  [[gnu::always_inline]] std::uint64_t varint() {
    std::uint64_t number = byte();
    if (number < 0x80) [[likely]]
      return number;
    number -= 0x80;
    for (std::size_t i = 1; i < kLongestVarint; ++i) {
      const std::uint8_t next = byte();
      number |= std::uint64_t{next & 0x7FU} << 7 * i;
      if (next < 0x80) return number;
    }
    refuse("a number does not end");
  }

  [[noreturn, gnu::noinline]] static void refuse(const char* why) { throw MalformedArchive(why); }

 private:
  const char* at_;
  const char* end_;
};

}  // namespace statsreduce
