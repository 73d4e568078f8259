#pragma once

#include <cstdint>
#include <vector>

#include "stream/count_min.hpp"

namespace statsreduce {

/// Microseconds since the epoch.
using Time = std::int64_t;

/// An exponential histogram: counts arrivals since any time, within a factor 1 ± ε. It keeps at most
/// ⌈⌈1/ε⌉/2⌉ + 1 buckets of each power-of-two size, each stamped with its latest arrival. Times must not fall.
class Histogram {
 public:
  static std::uint32_t buckets_per_size(double epsilon);

  void add(Time time, std::uint32_t most);
  /// Counts half of the bucket that straddles `since`.
  [[nodiscard]] double count_since(Time since, std::uint32_t most) const;

  /// For merging: half of each bucket at its start and half at its end, for the buckets that end from `since` on.
  void replay(Time since, std::uint32_t most, std::vector<std::pair<Time, std::uint64_t>>& arrivals) const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& rings_& stamps_& first_;
  }

 private:
  /// Calls `visit(stamp, size)` from the oldest bucket to the newest.
  template <class Visit>
  void for_each_bucket(std::uint32_t most, Visit visit) const;

  std::vector<std::pair<std::uint32_t, std::uint32_t>> rings_;  ///< By size: the oldest's place, and how many.
  std::vector<Time> stamps_;                                    ///< `most` + 1 for each size.
  Time first_ = 0;
};

/// The paper's ECM-sketch: a count-min sketch whose cells are exponential histograms.
class HistogramGrid {
 public:
  HistogramGrid() = default;
  HistogramGrid(const Grid& grid, double epsilon) : cells_(grid.cells()), most_(Histogram::buckets_per_size(epsilon)) {}

  void add(const Grid& grid, Time time, std::uint64_t key_hash) {
    grid.for_each_cell(key_hash, [&](std::size_t cell) { cells_[cell].add(time, most_); });
  }
  void add_to(Counters& cells, Time since) const;

  /// Each merge adds a level, and after h levels the error is (1 + ε)^(h+1) − 1.
  void merge(const HistogramGrid& other, Time since);
  [[nodiscard]] std::uint32_t levels() const { return levels_; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& cells_& most_& levels_;
  }

 private:
  std::vector<Histogram> cells_;
  std::uint32_t most_ = 0;
  std::uint32_t levels_ = 0;
};

}  // namespace statsreduce
