#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace statsreduce {

/// The last bytes of a zip file, which alone show whether it is whole. libarchive skips a member whose header is
/// damaged, and takes the end of any zip inside the file for the file's own.
class ZipEnd {
 public:
  /// For the longest comment, and a block of padding.
  static constexpr std::size_t kNeeded = 3 << 16;

  /// The bytes that will be added start at `offset`.
  explicit ZipEnd(std::uint64_t offset = 0) : end_(offset) {}
  void add(std::string_view bytes);

  struct Directory {
    std::uint64_t members;
    std::uint64_t end;  ///< In the file. Only a comment and padding follow.

    /// Some writers let 16 bits overflow.
    [[nodiscard]] bool lists(std::uint64_t found) const { return members == found || members == (found & 0xFFFF); }
  };
  /// Throws `ReadError` unless there is one that describes all of the file.
  [[nodiscard]] Directory directory() const;

 private:
  [[nodiscard]] std::uint64_t number_at(std::size_t at, std::size_t bytes) const;

  std::string tail_;
  std::uint64_t end_;          ///< Of `tail_` in the file.
  std::uint64_t padding_ = 0;  ///< Zeros after `tail_`, which may be of any length.
};

}  // namespace statsreduce
