#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace statsreduce {

/// Hashes of local names, until there are too many.
struct NameSet {
  static constexpr std::size_t kMost = 256;
  std::vector<std::uint32_t> hashes;  ///< Sorted.
  bool many = false;

  static std::uint32_t hash(std::string_view name);
  void add(std::uint32_t name_hash);
  void merge(const NameSet& other);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& hashes& many;
  }
};

}  // namespace statsreduce
