#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "statsreduce/error.hpp"

namespace statsreduce {

/// Where XML comes from. Whatever its form, it may be compressed or an archive.
struct STATSREDUCE_API Source {
  /// Fills some of the buffer and returns how much, or 0 at the end.
  using Read = std::function<std::size_t(std::span<char> buffer)>;

  /// A file, a folder, a wildcard pattern, `-` for standard input, or a stored sketch.
  Source(std::string path) : name(std::move(path)) {}  // NOLINT(google-explicit-constructor)
  Source(const char* path) : name(path) {}             // NOLINT(google-explicit-constructor)

  // One thread of one process reads each of these. It must outlive the `Collection`. `name` is for messages and
  // `$file`.
  static Source memory(std::string_view bytes, std::string name = "memory");
  /// Like a pipe, these two serve for one pass only.
  static Source stream(std::istream& stream, std::string name = "stream");
  static Source stream(Read read, std::string name = "stream");

  std::string name;
  std::optional<std::string_view> bytes;
  Read read;

  [[nodiscard]] bool is_path() const { return !bytes && !read; }
};

}  // namespace statsreduce
