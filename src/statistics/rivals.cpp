#include "statistics/rivals.hpp"

namespace statsreduce {

std::vector<double> rank_corrections(std::span<const Range> plain_intervals, UnlistedRows unlisted) {
  std::vector<double> lows;
  std::vector<double> highs;
  for (const Range& interval : plain_intervals) {
    lows.push_back(interval.low);
    highs.push_back(interval.high);
  }
  std::ranges::sort(lows);
  std::ranges::sort(highs);

  // Each interval holds its estimate. So of those that start below a row's upper bound, all but the rivals before it
  // are the row itself and the rows after it; and likewise the other way.
  const auto rows = static_cast<double>(plain_intervals.size());
  std::vector<double> corrections;
  for (const Range& interval : plain_intervals) {
    const auto rank = static_cast<double>(corrections.size());
    const auto start_below = static_cast<double>(std::ranges::upper_bound(lows, interval.high) - lows.begin());
    const auto end_above = static_cast<double>(highs.end() - std::ranges::lower_bound(highs, interval.low));
    const double before = std::max(0.0, start_below - (rows - rank));
    const double after = std::max(0.0, end_above - (rank + 1)) + (unlisted.high >= interval.low ? unlisted.count : 0);
    corrections.push_back((before + 1) / (before + after + 1));
  }
  return corrections;
}

double missed_groups(double met_once, double met_twice) {
  return met_once * std::max(met_once - 1, 0.0) / (2 * (met_twice + 1));
}

}  // namespace statsreduce
