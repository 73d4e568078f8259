#include "extract/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "base/fail.hpp"

namespace statsreduce {
namespace {

/// `pread` or `pwrite`, to the last byte.
template <class Call, class Byte>
bool transfer(const Call& call, int descriptor, Byte* bytes, std::uint64_t size, std::uint64_t offset) {
  for (std::uint64_t done = 0; done < size;) {
    const ssize_t moved = call(descriptor, bytes + done, size - done, static_cast<off_t>(offset + done));
    if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
    done += static_cast<std::uint64_t>(std::max<ssize_t>(moved, 0));
  }
  return true;
}

}  // namespace

Spool::~Spool() {
  if (descriptor_ >= 0) close(descriptor_);
}

Spooled Spool::put(const Chunk& chunk) {
  Spooled place{0, chunk.bytes.size(), chunk.metadata.size(), chunk.rows};
  {
    const std::lock_guard lock(mutex_);
    if (descriptor_ < 0) {
      std::string name = folder_ + "/.statsreduce-XXXXXX";
      descriptor_ = mkostemp(name.data(), O_CLOEXEC);
      if (descriptor_ < 0) fail_to("write");
      unlink(name.c_str());
    }
    place.offset = size_;
    size_ += place.bytes + place.metadata_bytes;
  }
  if (!transfer(pwrite, descriptor_, chunk.bytes.data(), place.bytes, place.offset) ||
      !transfer(pwrite, descriptor_, chunk.metadata.data(), place.metadata_bytes, place.offset + place.bytes))
    fail_to("write");
  return place;
}

Chunk Spool::take(const Spooled& place) {
  Chunk chunk{std::string(place.bytes, '\0'), place.rows, std::string(place.metadata_bytes, '\0')};
  if (!transfer(pread, descriptor_, chunk.bytes.data(), place.bytes, place.offset) ||
      !transfer(pread, descriptor_, chunk.metadata.data(), place.metadata_bytes, place.offset + place.bytes))
    fail_to("read");
  fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(place.offset),
            static_cast<off_t>(place.bytes + place.metadata_bytes));
  return chunk;
}

void Spool::fail_to(std::string_view verb) const {
  fail(Fault::input, "{}: cannot {} the rows that wait for their turn: {}", folder_, verb, last_system_error());
}

}  // namespace statsreduce
