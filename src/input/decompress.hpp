#pragma once

#include <memory>
#include <string_view>

#include "input/byte_source.hpp"

namespace statsreduce {

enum class Compression { none, gzip, bzip2, xz, zstd };

/// Goes by the first six bytes, never by a file's name.
Compression compression_of(std::string_view start);

/// Every member or stream of `packed`. A wrong checksum or a cut stream is a `ReadError`.
std::unique_ptr<ByteSource> decompress(Compression compression, ByteSource& packed);

/// The same on `helpers` other threads: ahead of the reader and, for the streams of a bzip2 file, side by side.
std::unique_ptr<ByteSource> decompress_ahead(Compression compression, ByteSource& packed, unsigned helpers);

}  // namespace statsreduce
