#pragma once

#include <functional>

#include "energy/problem.hpp"

namespace statsreduce {

/// Runs a window query on a file, and returns how many records it read.
using RunWindows = std::function<std::uint64_t(const WindowQuery&, const std::string& file, unsigned threads)>;

/// Replaces the operators' costs and serial parts with ones that are timed here, by running the problem's `stream`
/// query on its source: twice on one thread, with and without sampling, and once on all.
void calibrate(Problem& problem, const RunWindows& run);

}  // namespace statsreduce
