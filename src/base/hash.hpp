#pragma once

#include <xxhash.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace statsreduce {

// Stored sketches hold values of these functions, so a change to one is a change of the file format.

/// The SplitMix64 finaliser.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// The `index`th number of the random stream `stream`.
constexpr std::uint64_t combine(std::uint64_t stream, std::uint64_t index) {
  return scramble(stream + (index + 1) * 0x9e3779b97f4a7c15);
}

inline std::uint64_t hash_text(std::string_view text, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

/// A number in (0, 1]. Small ones, which decide what a sample keeps, have full precision.
constexpr double to_unit_interval(std::uint64_t bits) {
  return static_cast<double>(static_cast<std::int64_t>((bits >> 1) | 1)) * 0x1p-63;
}

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return hash_text(text); }
};

/// A hash map that can be searched with a `string_view`.
template <class Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

}  // namespace statsreduce
