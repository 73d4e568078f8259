#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace statsreduce {

constexpr std::size_t kLargestDtd = 64 << 20;

/// A file that a document refers to.
struct Neighbour {
  std::optional<std::string> bytes;  ///< Nothing if it is not there, or may not be read.
  std::string on_disk;               ///< Where it is or would be, unless that is in an archive or out of bounds.
};

/// Reads a neighbour by its path from the document's folder. Nothing outside what the user named is ever read, or a
/// document could make us show any file.
using Neighbours = std::function<Neighbour(const std::string& path)>;

/// For a file on disk. They lie in its folder, or in the one that is `levels_up` above that.
Neighbours neighbours_of(const std::string& path, unsigned levels_up = 0);

/// All of a DTD on disk, or nothing if there is no such file.
std::optional<std::string> read_dtd_file(const std::string& path);

/// Changes with a file's content, and when it comes or goes.
std::uint64_t fingerprint(const std::optional<std::string>& bytes);

}  // namespace statsreduce
