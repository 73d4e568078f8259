#pragma once

#include <mutex>
#include <string>

#include "rows/table_writer.hpp"

namespace statsreduce {

/// Where a chunk is in a spool.
struct Spooled {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t metadata_bytes = 0;
  std::uint64_t rows = 0;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& offset& bytes& metadata_bytes& rows;
  }
};

/// Holds chunks whose turn has not come, in a file that has no name and so never outlasts us. Any thread may use it.
class Spool {
 public:
  explicit Spool(std::string folder) : folder_(std::move(folder)) {}
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  Spooled put(const Chunk& chunk);
  /// Once. It gives the space back, if the file system can.
  Chunk take(const Spooled& place);

 private:
  [[noreturn]] void fail_to(std::string_view verb) const;

  std::string folder_;
  std::mutex mutex_;
  int descriptor_ = -1;  ///< Until the first chunk.
  std::uint64_t size_ = 0;
};

}  // namespace statsreduce
