#include "rows/run_length.hpp"

#include <algorithm>
#include <cstring>

namespace statsreduce {
namespace {

constexpr std::size_t kGroup = 8;
/// A shorter run saves less than the two headers that it costs.
constexpr std::size_t kShortestRun = 2 * kGroup;

std::size_t groups_of(std::size_t numbers) { return (numbers + kGroup - 1) / kGroup; }

template <class Number>
bool is_one_run(const Number* numbers) {
  return std::memcmp(numbers, numbers + 1, (kShortestRun - 1) * sizeof(Number)) == 0;
}

/// Only the last packed stretch may end within a group, so a run can start only at a multiple of eight.
template <class Number>
std::size_t start_of_run(std::span<const Number> numbers) {
  for (std::size_t start = 0; start + kShortestRun <= numbers.size(); start += kGroup) {
    if (numbers[start] == numbers[start + 1] && is_one_run(&numbers[start])) return start;
  }
  return numbers.size();
}

template <class Number>
std::size_t length_of_run(std::span<const Number> numbers) {
  constexpr std::size_t stride = kShortestRun - 1;
  std::size_t last = 0;
  while (last + kShortestRun <= numbers.size() && is_one_run(&numbers[last])) last += stride;
  while (last + 1 < numbers.size() && numbers[last + 1] == numbers[0]) ++last;
  return last + 1;
}

}  // namespace

template <class Number>
void append_bit_packed(std::span<const Number> numbers, unsigned width, ByteBuffer& out) {
  const std::size_t size = groups_of(numbers.size()) * width;
  std::uint64_t pending = 0;
  char* const start = out.room(size + sizeof pending);
  char* to = start;
  unsigned bits = 0;
  for (const Number number : numbers) {
    pending |= std::uint64_t{number} << bits;
    bits += width;
    if (bits >= 32) {
      std::memcpy(to, &pending, sizeof pending);
      to += 4;
      pending >>= 32;
      bits -= 32;
    }
  }
  std::fill(to, start + size, '\0');
  std::memcpy(to, &pending, sizeof pending);
  out.keep_until(start + size);
}

template <class Number>
void append_runs(std::span<const Number> numbers, unsigned width, ByteBuffer& out) {
  while (!numbers.empty()) {
    std::size_t length = start_of_run(numbers);
    if (length > 0) {
      out.append_varint(groups_of(length) << 1 | 1);
      append_bit_packed(numbers.first(length), width, out);
    } else {
      length = length_of_run(numbers);
      out.append_varint(length << 1);
      for (unsigned bit = 0; bit < width; bit += 8) out.append_byte(static_cast<char>(numbers.front() >> bit));
    }
    numbers = numbers.subspan(length);
  }
}

template void append_bit_packed(std::span<const std::uint8_t>, unsigned, ByteBuffer&);
template void append_runs(std::span<const std::uint8_t>, unsigned, ByteBuffer&);
template void append_runs(std::span<const std::uint32_t>, unsigned, ByteBuffer&);

}  // namespace statsreduce
