#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace statsreduce {

/// A source's failure. Whoever reads from it adds the file and the place.
class ReadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A stream of bytes. Sources stack: file, decompression, archive member, encoding.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// Fills some of `out`, and waits only until there is a byte. Returns 0 at the end, however often it is called.
  virtual std::size_t read(std::span<char> out) = 0;
};

/// Appends up to `bytes` to `text`; fewer only at the end. Returns how many.
std::size_t read_into(std::string& text, Source& source, std::size_t bytes);

/// Moves the front of `bytes` to `out`. Returns how many.
std::size_t hand_over(std::string_view& bytes, std::span<char> out);

class MemorySource : public Source {
 public:
  explicit MemorySource(std::string bytes) : bytes_(std::move(bytes)), rest_(bytes_) {}
  std::size_t read(std::span<char> out) override { return hand_over(rest_, out); }

 private:
  std::string bytes_;
  std::string_view rest_;
};

/// Counts bytes as they leave the disk, and lets one thread's failure stop the others.
struct Meter {
  std::atomic<std::uint64_t> bytes = 0;
  std::atomic<bool> cancelled = false;
  std::atomic<const char*> file = nullptr;  ///< One that is being read, for a signal handler to name.
};

/// Thrown by a read whose meter was cancelled.
class Cancelled : public std::exception {};

/// A file, a pipe or, for `-`, standard input.
class FileSource : public Source {
 public:
  explicit FileSource(const std::string& path, std::uint64_t offset = 0, Meter* meter = nullptr);
  ~FileSource() override;
  std::size_t read(std::span<char> out) override;

  /// Only for a regular file.
  void seek(std::uint64_t offset);

  /// A short read that ends at this size is the last, which spares a tiny file one system call in four.
  void expect(std::uint64_t bytes) { expected_ = bytes; }

 private:
  int descriptor_;
  std::uint64_t expected_ = 0;
  Meter* meter_;
  bool ended_ = false;  ///< Asking again costs a system call, and a terminal would wait for a second end.
};

/// Up to `bytes` of a file from `offset`. A failure is an `Error` that names the file.
std::string read_file(const std::string& path, std::uint64_t offset = 0, std::size_t bytes = SIZE_MAX);

/// Lets a reader look at bytes before it takes them.
class Lookahead : public Source {
 public:
  explicit Lookahead(Source& inner) : inner_(inner) {}
  std::size_t read(std::span<char> out) override;

  /// At least the next `bytes`, unless the stream ends first. Valid until the next call.
  std::string_view peek(std::size_t bytes);
  void skip(std::size_t bytes) { taken_ += bytes; }
  void unread(std::string_view bytes);

 private:
  Source& inner_;
  std::string held_;
  std::size_t taken_ = 0;
};

}  // namespace statsreduce
