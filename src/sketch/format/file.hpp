#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "pass/pass.hpp"
#include "sketch/model/sketch.hpp"

// The stored form of a sketch: which sections it has. docs/file-format.md describes them.

namespace statsreduce {

/// `threads` make the columns and compress them.
void write_sketch(const SketchData& sketch, const std::function<void(std::string_view)>& write, unsigned threads = 1);

/// Whether the file starts as a stored sketch does.
bool is_sketch_file(const std::string& path);

// Each sample is read when it is first used. Damage is an `Error` that names the file, whenever it is found.
SketchData read_sketch(const std::string& path);
SketchData sketch_from_bytes(std::string bytes);

/// For the parts of a checkpoint, which may still wait for other pieces and sites.
PartFormat sketch_part_format(const SketchOptions& options);

}  // namespace statsreduce
