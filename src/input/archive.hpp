#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "input/byte_source.hpp"
#include "input/zip_end.hpp"

struct archive;

namespace statsreduce {

// Each needs a file's first 512 bytes.
bool is_tar(std::string_view start);
bool is_zip(std::string_view start);

/// A tar or zip file. As a source, it gives the current member. One that is not whole is a `ReadError`.
class Archive final : public ByteSource {
 public:
  enum class Format { tar, zip };

  /// From a stream.
  Archive(ByteSource& bytes, Format format);
  /// A zip file on disk, of which only the directory at its end says reliably what it holds.
  Archive(FileSource& zip, std::uint64_t size);

  struct Entry {
    enum class Kind { file, folder, hard_link, symbolic_link };

    Kind kind = Kind::file;
    std::string path;
    std::string target;  ///< Of a link, from the archive's top.
  };
  /// Moves to the next entry that is no device.
  std::optional<Entry> next();

  std::size_t read(std::span<char> out) override;

 private:
  struct Callbacks;

  std::size_t read_block();
  void check_zip_end();
  void check_tar_end();
  void check(std::int64_t status);
  std::string_view cause();

  ByteSource& bytes_;
  FileSource* file_ = nullptr;
  Format format_;
  std::vector<char> block_;
  std::uint64_t position_ = 0;
  std::uint64_t size_ = UINT64_MAX;  ///< That libarchive gets to see.
  std::uint64_t data_end_ = 0;       ///< Of a tar's last byte that is not zero.
  ZipEnd zip_end_;
  std::uint64_t headers_ = 0;
  std::exception_ptr error_;
  std::unique_ptr<archive, int (*)(archive*)> handle_;
};

}  // namespace statsreduce
