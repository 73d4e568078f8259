#include "input/mapped_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace statsreduce {
namespace {

constexpr std::size_t kStride = 4 << 20;
/// With zeros after the file, for wide loads. The kernel aligns a whole number of huge pages, and can then map the page
/// cache 2 MiB at a time.
std::size_t mapped_size(std::size_t size) { return (size + (64 << 10)) / kStride * kStride + kStride; }

bool is_worth_mapping(int descriptor, std::size_t& size) {
  struct stat status {};
  struct statfs system {};
  if (fstat(descriptor, &status) != 0 || fstatfs(descriptor, &system) != 0) return false;
  size = static_cast<std::size_t>(status.st_size);
  const auto type = system.f_type;
  return size >= MappedFile::kSmallest &&
         (type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC || type == TMPFS_MAGIC ||
          type == OVERLAYFS_SUPER_MAGIC);
}

}  // namespace

std::unique_ptr<MappedFile> MappedFile::open(const std::string& path, std::uint64_t offset, Meter* meter) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  std::unique_ptr<MappedFile> file;
  if (std::size_t size = 0; is_worth_mapping(descriptor, size) && offset <= size) {
    // The zeros are mapped first, and the file over them.
    void* start = mmap(nullptr, mapped_size(size), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start != MAP_FAILED) file.reset(new MappedFile(static_cast<char*>(start), size, offset, meter));
    if (file && mmap(start, size, PROT_READ, MAP_SHARED | MAP_FIXED, descriptor, 0) == MAP_FAILED) file.reset();
    if (file) madvise(start, size, MADV_SEQUENTIAL);
  }
  close(descriptor);
  return file;
}

MappedFile::MappedFile(char* start, std::size_t size, std::size_t offset, Meter* meter)
    : start_(start),
      size_(size),
      lent_(offset),
      present_(offset / kStride * kStride),
      given_back_(present_),
      meter_(meter) {}

MappedFile::~MappedFile() { munmap(start_, mapped_size(size_)); }

std::string_view MappedFile::lend(std::size_t bytes) {
  if (meter_ != nullptr) meter_->throw_if_cancelled();
  bytes = std::min(bytes, size_ - lent_);
  // One call in place of a thousand page faults. It also reports a failed read, where a fault would raise SIGBUS.
  for (; present_ < std::min(size_, lent_ + bytes + kStride / 2); present_ += kStride) {
    if (madvise(start_ + present_, std::min(kStride, size_ - present_), MADV_POPULATE_READ) != 0 && errno == EFAULT) {
      throw ReadError("cannot read: the disk failed, or the file was cut short while it was read");
    }
  }
  if (meter_ != nullptr) meter_->progress.bytes_read += bytes;
  lent_ += bytes;
  return {start_ + lent_ - bytes, bytes};
}

void MappedFile::give_back(const char* end) {
  for (; start_ + given_back_ + kStride <= end; given_back_ += kStride)
    madvise(start_ + given_back_, kStride, MADV_DONTNEED);
}

std::size_t MappedFile::read(std::span<char> out) {
  std::string_view bytes = lend(out.size());
  give_back(bytes.data());
  return hand_over(bytes, out);
}

}  // namespace statsreduce
