#include "sketch/file.hpp"

#include <zstd.h>

#include <deque>
#include <filesystem>
#include <future>

#include "base/fail.hpp"
#include "base/portable.hpp"
#include "base/text.hpp"
#include "sketch/format_1.hpp"

namespace statsreduce {
namespace {

/// The line ends and the high byte show at once if a transfer treated the file as text.
constexpr std::string_view kMagic = "\x89SRK\r\n\x1A\n";
constexpr std::size_t kChecksumBytes = 8;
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

std::string bytes_of(std::uint64_t checksum) {
  const auto bytes = std::bit_cast<std::array<char, kChecksumBytes>>(checksum);
  return {bytes.begin(), bytes.end()};
}

bool has_right_checksum(std::string_view file) {
  return file.size() >= kChecksumBytes &&
         file.ends_with(bytes_of(XXH3_64bits(file.data(), file.size() - kChecksumBytes)));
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

}  // namespace

void write_sketch(const SketchData& sketch, OutputFile& file, unsigned threads) {
  XXH3_state_t checksum{};
  XXH3_64bits_reset(&checksum);
  const auto write = [&](std::string_view bytes) {
    XXH3_64bits_update(&checksum, bytes.data(), bytes.size());
    file.write(bytes);
  };
  write(std::string(kMagic) + static_cast<char>(kFormatVersion));
  // Other threads compress the last frames while this one makes the next.
  std::deque<std::future<std::string>> frames;
  const auto write_frames = [&](std::size_t running) {
    for (; frames.size() > running; frames.pop_front()) write(frames.front().get());
  };
  PortableWriter writer([&](std::string_view bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += kFrameBytes) {
      const std::string_view part = bytes.substr(at, kFrameBytes);
      if (threads > 1 && (part.size() >= kWorthAThread || !frames.empty())) {
        frames.push_back(std::async(std::launch::async, compress_frame, std::string(part)));
        write_frames(threads);
      } else {
        write(compress_frame(part));
      }
    }
  });
  writer& sketch;
  writer.finish();
  write_frames(0);
  file.write(bytes_of(XXH3_64bits_digest(&checksum)));
  file.commit();
}

bool is_sketch_file(const std::string& path) { return read_file(path, 0, 4) == kMagic.substr(0, 4); }

bool is_intact_sketch(const std::string& path) {
  return std::filesystem::exists(path) && has_right_checksum(read_file(path));
}

SketchData parse_sketch(std::string_view payload, int version, Stored stored) {
  try {
    if (version == 1) return read_format_1(payload);
    SketchData sketch;
    PortableReader(payload).read_all(sketch);
    if (stored == Stored::whole) sketch.check_complete();
    return sketch;
  } catch (const MalformedArchive& error) {
    throw ReadError(error.what());
  }
}

SketchData read_sketch(const std::string& path, Stored stored) {
  const std::string bytes = read_file(path);
  const std::size_t header = kMagic.size() + 1;
  try {
    if (bytes.size() < header + kChecksumBytes) throw ReadError("it is cut short");
    if (!bytes.starts_with(kMagic)) throw ReadError("its first bytes are wrong; was it copied as text?");
    if (!has_right_checksum(bytes)) throw ReadError("its checksum is wrong, so it was changed or cut short");
    const int version = static_cast<unsigned char>(bytes[kMagic.size()]);
    if (version < 1 || version > kFormatVersion) {
      fail(Fault::input,
           "{}: this sketch has format version {}, and this program reads 1 to {}; use a newer statsreduce", path,
           version, kFormatVersion);
    }
    const std::string_view frames = std::string_view(bytes).substr(header, bytes.size() - header - kChecksumBytes);
    return parse_sketch(decompress_frames(frames), version, stored);
  } catch (const ReadError& error) {
    fail(Fault::input, "{}: the sketch is damaged: {}", path, error.what());
  }
}

}  // namespace statsreduce
