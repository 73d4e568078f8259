#pragma once

#include <memory>
#include <string>

#include "input/byte_source.hpp"

namespace statsreduce {

/// A plain file that lends its bytes where they lie in the page cache. Copying them would take a third of the scan.
class MappedFile final : public ByteSource {
 public:
  static constexpr std::size_t kSmallest = 1 << 20;

  /// Null where reading is better: for a small file, or one on a network file system.
  static std::unique_ptr<MappedFile> open(const std::string& path, std::uint64_t offset, Meter* meter);
  ~MappedFile() override;

  /// The next bytes. They directly follow those lent before, and a page after them can be read too.
  std::string_view lend(std::size_t bytes);
  /// The bytes before `end` are no longer needed, and stop counting as our memory.
  void give_back(const char* end);

  std::size_t read(std::span<char> out) override;

 private:
  MappedFile(char* start, std::size_t size, std::size_t offset, Meter* meter);

  char* start_;
  std::size_t size_;
  std::size_t lent_, present_, given_back_;
  Meter* meter_;
};

}  // namespace statsreduce
