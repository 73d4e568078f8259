#include "sketch/format/frames.hpp"

#include <zstd.h>

#include "base/memory.hpp"
#include "input/byte_source.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kFrameBytes = 2 << 20;

}  // namespace

std::string compress_frames(std::string_view bytes, Effort effort) {
  const int level = effort == Effort::least ? -16 : 1;
  std::string frames;
  for (std::size_t at = 0; at < bytes.size(); at += kFrameBytes) {
    const std::string_view part = bytes.substr(at, kFrameBytes);
    const std::size_t start = frames.size();
    frames.resize(start + ZSTD_compressBound(part.size()));
    const std::size_t size = ZSTD_compress(&frames[start], frames.size() - start, part.data(), part.size(), level);
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    frames.resize(start + size);
  }
  return frames;
}

std::string decompress_frames(std::string_view frames, std::size_t padding) {
  std::size_t total = 0;
  for (std::string_view rest = frames; !rest.empty();) {
    const std::size_t packed = ZSTD_findFrameCompressedSize(rest.data(), rest.size());
    const unsigned long long size = ZSTD_getFrameContentSize(rest.data(), rest.size());
    if (ZSTD_isError(packed) != 0 || size > kFrameBytes) throw ReadError("a frame is not valid");
    total += size;
    rest.remove_prefix(packed);
  }
  std::string payload;
  reserve_large(payload, total + padding);
  payload.resize(total + padding);
  if (ZSTD_decompress(payload.data(), total, frames.data(), frames.size()) != total)
    throw ReadError("a frame is not valid");
  return payload;
}

}  // namespace statsreduce
