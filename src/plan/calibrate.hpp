#pragma once

#include "plan/problem.hpp"

namespace statsreduce {

/// Replaces the operators' costs and serial parts with ones that are timed here, by running the problem's `stream`
/// query on its source: twice on one thread, with and without sampling, and once on all.
void calibrate(Problem& problem);

}  // namespace statsreduce
