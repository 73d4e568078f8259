#pragma once

#include "pass/pass.hpp"
#include "sketch/model/sketch.hpp"

namespace statsreduce {

/// The pass that makes a sketch: the outline, the facts of every field, and the samples.
PassOf<SketchData> sketch_pass(const SketchOptions& options);

/// The outline with the facts of every field, and no sample.
PassOf<Outline> summary_pass();

}  // namespace statsreduce
