#pragma once

#include <string>
#include <string_view>

namespace statsreduce {

enum class Effort {
  /// Nearly twice as fast as zstd's level -1, which would take a tenth of a scan of 2 GB, for about twice the size.
  least,
  /// With entropy coding, which halves digits and codes.
  fair,
};

/// As zstd frames of at most 2 MiB each, so that a damaged size cannot ask for much memory.
std::string compress_frames(std::string_view bytes, Effort effort);

/// With `padding` zeros after the content. Throws `ReadError`.
std::string decompress_frames(std::string_view frames, std::size_t padding = 0);

}  // namespace statsreduce
