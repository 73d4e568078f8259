#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "statsreduce/progress.hpp"
#include "statsreduce/source.hpp"

namespace statsreduce {

/// A source's failure. Whoever reads from it adds the file and the place.
class ReadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A stream of bytes. Sources stack: file, decompression, archive member, encoding.
class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  /// Fills some of `out`, and waits only until there is a byte. Returns 0 at the end, however often it is called.
  virtual std::size_t read(std::span<char> out) = 0;
};

/// Appends up to `bytes` to `text`; fewer only at the end. Returns how many.
std::size_t read_into(std::string& text, ByteSource& source, std::size_t bytes);

/// Moves the front of `bytes` to `out`. Returns how many.
std::size_t hand_over(std::string_view& bytes, std::span<char> out);

class MemorySource : public ByteSource {
 public:
  explicit MemorySource(std::string bytes) : bytes_(std::move(bytes)), rest_(bytes_) {}
  std::size_t read(std::span<char> out) override { return hand_over(rest_, out); }

 private:
  std::string bytes_;
  std::string_view rest_;
};

/// Counts bytes as they leave the disk, and ends a pass early: for the user, or because one of its threads failed.
struct Meter {
  Progress& progress;
  std::atomic<bool> stopped = false;

  void throw_if_cancelled() const {
    if (stopped || progress.cancelled) throw Cancelled();
  }
};

/// A file, a pipe or, for `-`, standard input.
class FileSource : public ByteSource {
 public:
  explicit FileSource(const std::string& path, std::uint64_t offset = 0, Meter* meter = nullptr);
  ~FileSource() override;
  std::size_t read(std::span<char> out) override;

  // Only for a regular file.
  void seek(std::uint64_t offset);
  [[nodiscard]] std::uint64_t size() const;

  /// A short read that ends at this size is the last, which spares a tiny file one system call in four.
  void expect(std::uint64_t bytes) { expected_ = bytes; }

 private:
  int descriptor_;
  std::uint64_t expected_ = 0;
  Meter* meter_;
  bool ended_ = false;  ///< Asking again costs a system call, and a terminal would wait for a second end.
};

/// The memory or the stream that a caller of the library gave.
class CallersSource final : public ByteSource {
 public:
  CallersSource(const Source& source, Meter* meter)
      : source_(source), rest_(source.bytes.value_or("")), meter_(meter) {}
  std::size_t read(std::span<char> out) override;

 private:
  const Source& source_;
  std::string_view rest_;
  Meter* meter_;
  bool ended_ = false;
};

/// Up to `bytes` of a file from `offset`. A failure is an `Error` that names the file.
std::string read_file(const std::string& path, std::uint64_t offset = 0, std::size_t bytes = SIZE_MAX);

/// Lets a reader look at bytes before it takes them.
class Lookahead : public ByteSource {
 public:
  explicit Lookahead(ByteSource& inner) : inner_(inner) {}
  std::size_t read(std::span<char> out) override;

  /// At least the next `bytes`, unless the stream ends first. Valid until the next call.
  std::string_view peek(std::size_t bytes);
  void skip(std::size_t bytes) { taken_ += bytes; }
  void unread(std::string_view bytes);

 private:
  ByteSource& inner_;
  std::string held_;
  std::size_t taken_ = 0;
};

}  // namespace statsreduce
