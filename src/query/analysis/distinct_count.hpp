#pragma once

#include <optional>

#include "query/analysis/places.hpp"
#include "sketch/model/sketch.hpp"
#include "statistics/interval.hpp"

namespace statsreduce {

/// The sample of the distinct values that those fields have together, if the sketch has it. A place's key is heeded
/// where the summary is sure of it.
std::optional<LeastHashes> distinct_values_at(const SketchData& sketch, const PathIndex& index, const Places& places);

/// How many there are.
Interval count_distinct(const LeastHashes& values, const GammaIntervals& intervals);

}  // namespace statsreduce
