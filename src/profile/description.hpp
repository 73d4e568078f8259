#pragma once

#include "sketch/model/sketch.hpp"
#include "statsreduce/description.hpp"

namespace statsreduce {

Overview overview_of(const SketchData& sketch);
Description describe_sketch(const SketchData& sketch, const DescribeOptions& options);

}  // namespace statsreduce
