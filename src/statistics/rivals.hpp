#pragma once

#include <span>
#include <vector>

#include "statistics/interval.hpp"

// The rows that rank first among many similar ones are those whose errors were largest, and their plain intervals
// miss. A row's *rivals* are the rows whose plain intervals overlap its own.

namespace statsreduce {

/// Rows that rank after all that are listed.
struct UnlistedRows {
  double count = 0;
  double high = 0;  ///< The upper bound of each.
};

/// For each row, with A rivals before it and B after it: (A + 1)/(A + B + 1). Its lower bound may fail only that
/// fraction as often as a plain one. The rows are ranked by their estimates, largest first.
std::vector<double> rank_corrections(std::span<const Range> plain_intervals, UnlistedRows unlisted);

/// Chao's estimate of the groups that a sample missed, from how many it met once and how many twice.
double missed_groups(double met_once, double met_twice);

}  // namespace statsreduce
