#include "input/decompress.hpp"

#include <bzlib.h>
#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>

namespace statsreduce {
namespace {

/// What the formats share: members follow each other, and the input may only end between two of them.
class Decompressor : public ByteSource {
 public:
  Decompressor(ByteSource& packed, std::string_view format) : packed_(packed), format_(format) {}

  std::size_t read(std::span<char> out) final {
    out = out.first(std::min<std::size_t>(out.size(), 1 << 30));  // the libraries count in 32 bits
    while (true) {
      if (!in_member_) {
        if (!skip_padding()) return 0;
        start_member();
        in_member_ = true;
      }
      const std::string_view in = packed_.peek(0);
      const Progress progress = run(in, out);
      packed_.skip(in.size() - progress.unread);
      in_member_ = !progress.member_ended;
      if (progress.unfilled < out.size()) return out.size() - progress.unfilled;
      if (in_member_ && progress.unread == in.size() && refill(in.size()).size() == in.size()) {
        throw ReadError(fmt::format("the {} stream is cut short", format_));
      }
    }
  }

 protected:
  struct Progress {
    std::size_t unread;
    std::size_t unfilled;
    bool member_ended;
  };

  virtual void start_member() = 0;
  virtual Progress run(std::string_view in, std::span<char> out) = 0;

  [[noreturn]] void damaged(std::string_view cause = "wrong checksum or invalid data") const {
    throw ReadError(fmt::format("the {} stream is damaged: {}", format_, cause));
  }

 private:
  /// Small reads at first, for tiny files and slow pipes, then large ones.
  std::string_view refill(std::size_t held) { return packed_.peek(held + (++refills_ > 16 ? 1 << 17 : 1)); }

  /// Tapes pad the end with zeros, and xz may pad each stream. Returns whether a member follows.
  bool skip_padding() {
    bool padded = false;
    for (std::string_view in = packed_.peek(1); !in.empty(); in = packed_.peek(1)) {
      if (in.front() != '\0' && padded && format_ != "xz") damaged("it has zeros where a member should start");
      if (in.front() != '\0') return true;
      packed_.skip(std::min(in.find_first_not_of('\0'), in.size()));
      padded = true;
    }
    return false;
  }

  Lookahead packed_;
  std::string_view format_;
  bool in_member_ = false;
  std::uint64_t refills_ = 0;
};

class Gzip final : public Decompressor {
 public:
  explicit Gzip(ByteSource& packed) : Decompressor(packed, "gzip") {}

 private:
  void start_member() override {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    // ISA-L's own header mode forgets its place in a header that spans two reads.
    isal_gzip_header_init(&header_);
    in_header_ = true;
  }

  Progress run(std::string_view in, std::span<char> out) override {
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(in.data()));
    state_.avail_in = static_cast<std::uint32_t>(in.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    state_.avail_out = static_cast<std::uint32_t>(out.size());
    if (in_header_) {
      const int status = isal_read_gzip_header(&state_, &header_);
      if (status == ISAL_END_INPUT) return {state_.avail_in, out.size(), false};
      if (status != ISAL_DECOMP_OK) damaged("a member has no valid header");
      in_header_ = false;
    }
    if (isal_inflate(&state_) < 0) damaged();
    return {state_.avail_in, state_.avail_out, state_.block_state == ISAL_BLOCK_FINISH};
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  bool in_header_ = true;
};

class Bzip2 final : public Decompressor {
 public:
  explicit Bzip2(ByteSource& packed) : Decompressor(packed, "bzip2") {}
  ~Bzip2() override { BZ2_bzDecompressEnd(&stream_); }

 private:
  void start_member() override {
    BZ2_bzDecompressEnd(&stream_);
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  Progress run(std::string_view in, std::span<char> out) override {
    stream_.next_in = const_cast<char*>(in.data());
    stream_.avail_in = static_cast<unsigned>(in.size());
    stream_.next_out = out.data();
    stream_.avail_out = static_cast<unsigned>(out.size());
    const int status = BZ2_bzDecompress(&stream_);
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status < 0) damaged();
    return {stream_.avail_in, stream_.avail_out, status == BZ_STREAM_END};
  }

  bz_stream stream_{};
};

class Xz final : public Decompressor {
 public:
  explicit Xz(ByteSource& packed) : Decompressor(packed, "xz") {}
  ~Xz() override { lzma_end(&stream_); }

 private:
  void start_member() override {
    if (lzma_stream_decoder(&stream_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }

  Progress run(std::string_view in, std::span<char> out) override {
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    stream_.avail_out = out.size();
    const lzma_ret status = lzma_code(&stream_, LZMA_RUN);
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR) damaged();
    return {stream_.avail_in, stream_.avail_out, status == LZMA_STREAM_END};
  }

  lzma_stream stream_{};
};

class Zstd final : public Decompressor {
 public:
  explicit Zstd(ByteSource& packed) : Decompressor(packed, "zstd") {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, 31);  // dumps are often packed with --long=31
  }

 private:
  void start_member() override {}

  Progress run(std::string_view in, std::span<char> out) override {
    ZSTD_inBuffer input{in.data(), in.size(), 0};
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &output, &input);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (ZSTD_isError(status) != 0) damaged(ZSTD_getErrorName(status));
    return {in.size() - input.pos, out.size() - output.pos, status == 0};
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

Compression compression_of(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return Compression::gzip;
  if (start.starts_with("BZh")) return Compression::bzip2;
  if (start.starts_with("\3757zXZ")) return Compression::xz;
  const bool skippable_frame = start.size() >= 4 && (start[0] & 0xF0) == 0x50 && start.substr(1, 3) == "\x2A\x4D\x18";
  if (start.starts_with("\x28\xB5\x2F\xFD") || skippable_frame) return Compression::zstd;
  return Compression::none;
}

std::unique_ptr<ByteSource> decompress(Compression compression, ByteSource& packed) {
  switch (compression) {
    case Compression::gzip: return std::make_unique<Gzip>(packed);
    case Compression::bzip2: return std::make_unique<Bzip2>(packed);
    case Compression::xz: return std::make_unique<Xz>(packed);
    case Compression::zstd: return std::make_unique<Zstd>(packed);
    case Compression::none: break;
  }
  return std::make_unique<Lookahead>(packed);
}

}  // namespace statsreduce
