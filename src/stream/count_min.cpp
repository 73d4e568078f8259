#include "stream/count_min.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace statsreduce {

Grid Grid::for_error(double epsilon, double delta) {
  return {static_cast<std::uint32_t>(std::ceil(std::numbers::e / epsilon)),
          static_cast<std::uint32_t>(std::max(1.0, std::ceil(-std::log(delta))))};
}

double Grid::epsilon() const { return std::numbers::e / width; }

double point_count(const Grid& grid, const Counters& cells, std::uint64_t key_hash) {
  double least = HUGE_VAL;
  grid.for_each_cell(key_hash, [&](std::size_t cell) { least = std::min(least, cells[cell]); });
  return least;
}

std::vector<RowProduct> row_products(const Grid& grid, const Counters& left, const Counters& right) {
  std::vector<RowProduct> rows(grid.depth);
  std::size_t cell = 0;
  for (RowProduct& row : rows) {
    for (const std::size_t end = cell + grid.width; cell < end; ++cell) {
      row.dot += left[cell] * right[cell];
      row.left += left[cell];
      row.right += right[cell];
    }
  }
  return rows;
}

void CountMin::list(const Grid& grid, std::uint64_t key_hash) {
  listed_.push_back(key_hash);
  if (listed_.size() > grid.width) spread(grid);
}

void CountMin::spread(const Grid& grid) {
  counts_.resize(grid.cells());
  for (const std::uint64_t key_hash : std::exchange(listed_, {})) add(grid, key_hash);
}

void CountMin::merge(const Grid& grid, const CountMin& other) {
  for (const std::uint64_t key_hash : other.listed_) add(grid, key_hash);
  if (!other.counts_.empty()) spread(grid);
  for (std::size_t cell = 0; cell < other.counts_.size(); ++cell) counts_[cell] += other.counts_[cell];
}

void CountMin::add_to(const Grid& grid, Counters& cells, double weight) const {
  for (const std::uint64_t key_hash : listed_)
    grid.for_each_cell(key_hash, [&](std::size_t cell) { cells[cell] += weight; });
  for (std::size_t cell = 0; cell < counts_.size(); ++cell) cells[cell] += weight * static_cast<double>(counts_[cell]);
}

}  // namespace statsreduce
