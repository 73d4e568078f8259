#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace statsreduce {

/// How much of each record a sample holds. The less, the more records fit. Each level can answer all that the one
/// before it can.
enum class Level : std::uint8_t {
  facts,  ///< Structure, numbers, dates, the values of fields that have few, and the length of all else.
  names,  ///< All values of up to `kLongestKeptValue` too.
  whole,  ///< The XML.
};
inline constexpr std::array kLevels{Level::facts, Level::names, Level::whole};
inline constexpr std::array kCondensedLevels{Level::facts, Level::names};

// In bytes, as written.
constexpr std::size_t kLongestKeptNumber = 48;  ///< Or date.
constexpr std::size_t kLongestKeptValue = 256;

template <class T>
struct ByLevel {
  T facts{}, names{}, whole{};

  constexpr T& operator[](Level level) { return this->*member(level); }
  constexpr const T& operator[](Level level) const { return this->*member(level); }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& facts& names& whole;
  }

 private:
  static constexpr T ByLevel::*member(Level level) {
    return std::array{&ByLevel::facts, &ByLevel::names, &ByLevel::whole}[static_cast<std::size_t>(level)];
  }
};

constexpr ByLevel<std::string_view> kLevelNames{"facts", "names", "whole"};

}  // namespace statsreduce
