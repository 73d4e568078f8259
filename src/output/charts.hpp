#pragma once

#include <string>

#include "statsreduce/query.hpp"

namespace statsreduce {

/// The chart that suits an answer: bars with intervals and, for shares, a pie; a heat map for two dimensions; lines
/// with bands for a series of windows.
std::string chart_of(const Answer& answer);

}  // namespace statsreduce
