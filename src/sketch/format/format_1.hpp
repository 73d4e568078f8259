#pragma once

#include <string_view>

#include "sketch/model/sketch.hpp"

namespace statsreduce {

/// Reads the payload of a file of format 1, and makes of it a sketch of today. What that format lacked or got wrong is
/// marked as unknown. Throws `MalformedArchive` or `ReadError`.
SketchData read_format_1(std::string_view payload);

}  // namespace statsreduce
