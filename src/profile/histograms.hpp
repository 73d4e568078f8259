#pragma once

#include "sketch/model/sketch.hpp"
#include "statsreduce/description.hpp"

namespace statsreduce {

/// Estimates, from the record sample, the distribution of each numeric field that has too many values to count.
/// `documents` has the folded paths as its children.
void add_histograms(PathDescription& documents, const SketchData& sketch);

}  // namespace statsreduce
