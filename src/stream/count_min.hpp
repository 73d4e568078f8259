#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/hash.hpp"

namespace statsreduce {

/// The dimensions of a count-min sketch, and where a key falls in each row.
struct Grid {
  std::uint32_t width = 0;
  std::uint32_t depth = 0;

  /// w = ⌈e/ε⌉ by d = ⌈ln(1/δ)⌉.
  static Grid for_error(double epsilon, double delta);
  [[nodiscard]] double epsilon() const;
  [[nodiscard]] std::size_t cells() const { return std::size_t{width} * depth; }

  /// The key is hashed once. Each row takes the high bits of another multiple of that hash, and needs no division.
  template <class Visit>
  void for_each_cell(std::uint64_t key_hash, Visit visit) const {
    for (std::size_t row = 0; row < depth; ++row) {
      visit(row * width + static_cast<std::size_t>(((key_hash >> 32) * width) >> 32));
      key_hash = (key_hash ^ (key_hash >> 29)) * 0x9e3779b97f4a7c15;
    }
  }
};

/// The counts of one range of time, row after row.
using Counters = std::vector<double>;

double point_count(const Grid& grid, const Counters& cells, std::uint64_t key_hash);

/// For each row: the inner product, and each side's total.
struct RowProduct {
  double dot = 0, left = 0, right = 0;
};
std::vector<RowProduct> row_products(const Grid& grid, const Counters& left, const Counters& right);

/// A plain count-min sketch. While it has few items it only lists them, so a long series of quiet panes stays small.
class CountMin {
 public:
  void add(const Grid& grid, std::uint64_t key_hash) {
    if (counts_.empty()) [[unlikely]]
      return list(grid, key_hash);
    grid.for_each_cell(key_hash, [&](std::size_t cell) { ++counts_[cell]; });
  }
  void merge(const Grid& grid, const CountMin& other);
  void add_to(const Grid& grid, Counters& cells, double weight) const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& listed_& counts_;
  }

 private:
  void list(const Grid& grid, std::uint64_t key_hash);
  void spread(const Grid& grid);

  std::vector<std::uint64_t> listed_;
  std::vector<std::uint64_t> counts_;
};

}  // namespace statsreduce
