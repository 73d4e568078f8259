#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// Copies text while it looks for the bytes that a format must quote or escape, 16 at a time. It reads nothing outside
// the text. Most cells are shorter than a wider vector, and a call through Highway's dispatch would cost more than
// they do, so these are the compiler's own vectors.
//
// `Special` has `static auto test(auto bytes)`, for one `unsigned char` or for a `ByteVector`.

namespace statsreduce {

using ByteVector [[gnu::vector_size(16)]] = unsigned char;

namespace plain_copy {

using Halves [[gnu::vector_size(16)]] = std::uint64_t;

template <class Word>
Word copy_word(const char* from, char* to) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  std::memcpy(to, &word, sizeof word);
  return word;
}

template <class Special>
Halves marks_of(Halves bytes) {
  return std::bit_cast<Halves>(Special::test(std::bit_cast<ByteVector>(bytes)));
}

inline bool any(Halves marks) { return (marks[0] | marks[1]) != 0; }

inline std::size_t first_of(Halves marks) {
  const int bit = marks[0] != 0 ? std::countr_zero(marks[0]) : 64 + std::countr_zero(marks[1]);
  return static_cast<std::size_t>(bit) / 8;
}

/// Copies 1 to 16 bytes, with moves that may overlap. Each of them is in the result, and no other is.
[[gnu::always_inline]] inline Halves copy_short(const char* from, std::size_t size, char* to) {
  if (size >= 8)
    return Halves{copy_word<std::uint64_t>(from, to), copy_word<std::uint64_t>(from + size - 8, to + size - 8)};
  if (size >= 4) {
    const std::uint64_t head = copy_word<std::uint32_t>(from, to);
    const std::uint64_t tail = copy_word<std::uint32_t>(from + size - 4, to + size - 4);
    return Halves{head | tail << 32, head | tail << 32};
  }
  const std::uint64_t first = copy_word<std::uint8_t>(from, to);
  const std::uint64_t middle = copy_word<std::uint8_t>(from + size / 2, to + size / 2);
  const std::uint64_t last = copy_word<std::uint8_t>(from + size - 1, to + size - 1);
  const std::uint64_t twice = (first | middle << 8 | last << 16 | last << 24) * 0x1'0000'0001;
  return Halves{twice, twice};
}

}  // namespace plain_copy

/// Gives the end of the copy. Most cells are too short to repay a call of `memcpy`.
[[gnu::always_inline]] inline char* copy_text(std::string_view text, char* to) {
  if (text.size() > sizeof(ByteVector)) {
    std::memcpy(to, text.data(), text.size());
  } else if (!text.empty()) {
    plain_copy::copy_short(text.data(), text.size(), to);
  }
  return to + text.size();
}

/// Copies `text` up to its first special byte, and gives the length of that start. `to` has room for all of `text`.
template <class Special>
[[gnu::always_inline]] inline std::size_t copy_plain_start(std::string_view text, char* to) {
  using namespace plain_copy;
  std::size_t done = 0;
  for (; text.size() - done > sizeof(Halves); done += sizeof(Halves)) {
    const Halves marks = marks_of<Special>(copy_word<Halves>(text.data() + done, to + done));
    if (any(marks)) return done + first_of(marks);
  }
  if (text.empty()) return 0;
  if (!any(marks_of<Special>(copy_short(text.data() + done, text.size() - done, to + done)))) return text.size();
  while (!Special::test(static_cast<unsigned char>(text[done]))) ++done;
  return done;
}

/// Copies all of `text`, but lets `escape(byte, to)` write each special byte. Both give the end of what they wrote.
template <class Special, class Escape>
[[gnu::always_inline]] inline char* copy_escaped(std::string_view text, char* to, const Escape& escape) {
  while (true) {
    const std::size_t plain = copy_plain_start<Special>(text, to);
    if (plain == text.size()) return to + plain;
    to = escape(text[plain], to + plain);
    text.remove_prefix(plain + 1);
  }
}

}  // namespace statsreduce
