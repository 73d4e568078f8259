#pragma once

#include <string>
#include <string_view>

#include "base/output_file.hpp"
#include "sketch/sketch.hpp"

// The stored form of a sketch. docs/file-format.md describes it.

namespace statsreduce {

constexpr int kFormatVersion = 2;

/// Writes and commits. `threads` share the compression.
void write_sketch(const SketchData& sketch, OutputFile& file, unsigned threads = 1);

/// Whether the file starts as a stored sketch does.
bool is_sketch_file(const std::string& path);

/// Whether the file is there and its checksum is right.
bool is_intact_sketch(const std::string& path);

/// A part, as in a checkpoint, may still wait for other pieces and sites.
enum class Stored { whole, part };

SketchData read_sketch(const std::string& path, Stored stored = Stored::whole);

/// The part of `read_sketch` after the checksum and decompression. Throws `ReadError`.
SketchData parse_sketch(std::string_view payload, int version, Stored stored = Stored::whole);

}  // namespace statsreduce
