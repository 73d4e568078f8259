#pragma once

#include "sketch/model/sketch.hpp"
#include "statsreduce/description.hpp"

namespace statsreduce {

/// Adds what the options ask of the record sample to the fields of many values. `documents` is above the folded paths.
void add_from_sample(PathDescription& documents, const SketchData& sketch, const DescribeOptions& options);

}  // namespace statsreduce
