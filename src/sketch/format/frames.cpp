#include "sketch/format/frames.hpp"

#include <zstd.h>

#include "base/memory.hpp"
#include "input/byte_source.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kFrameBytes = 2 << 20;
constexpr std::size_t kWorthAThread = 64 << 10;
/// Nearly twice as fast as level -1, which would take up to a tenth of a scan of 2 GB, for about twice the size.
constexpr int kCompressionLevel = -16;

std::string compress_frame(std::string_view bytes) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  frame.resize(size);
  return frame;
}

}  // namespace

void FrameWriter::write(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += kFrameBytes) {
    const std::string_view part = bytes.substr(at, kFrameBytes);
    if (threads_ > 1 && (part.size() >= kWorthAThread || !running_.empty())) {
      running_.push_back(std::async(std::launch::async, compress_frame, std::string(part)));
      emit_finished(threads_);
    } else {
      emit_(compress_frame(part));
    }
  }
}

void FrameWriter::emit_finished(std::size_t may_still_run) {
  for (; running_.size() > may_still_run; running_.pop_front()) emit_(running_.front().get());
}

std::string decompress_frames(std::string_view frames) {
  std::size_t total = 0;
  for (std::string_view rest = frames; !rest.empty();) {
    const std::size_t packed = ZSTD_findFrameCompressedSize(rest.data(), rest.size());
    const unsigned long long size = ZSTD_getFrameContentSize(rest.data(), rest.size());
    if (ZSTD_isError(packed) != 0 || size > kFrameBytes) throw ReadError("a frame is not valid");
    total += size;
    rest.remove_prefix(packed);
  }
  std::string payload;
  reserve_large(payload, total);
  payload.resize(total);
  if (ZSTD_decompress(payload.data(), total, frames.data(), frames.size()) != total)
    throw ReadError("a frame is not valid");
  return payload;
}

}  // namespace statsreduce
