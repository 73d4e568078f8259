#include "base/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "base/fail.hpp"

namespace statsreduce {

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat existing {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (path_ == "-") {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    const std::filesystem::path target = exists ? std::filesystem::canonical(path_) : std::filesystem::absolute(path_);
    const std::filesystem::path folder = target.parent_path();
    target_ = target;
    temporary_ = folder / fmt::format(".statsreduce-{:08x}.tmp", std::random_device()());
    // Without a name, a killed job leaves nothing behind. Not every file system can do that.
    descriptor_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    named_ = descriptor_ < 0 || access("/proc/self/fd", X_OK) != 0;
    if (named_) {
      if (descriptor_ >= 0) close(descriptor_);
      descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    }
    if (exists && descriptor_ >= 0) fchmod(descriptor_, existing.st_mode & 0777);
  }
  if (descriptor_ < 0) fail_to_write();
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (named_) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  const bool large = bytes.size() >= 256 << 10;
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to_write();
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  // The disk works while we make the next part, and `commit` has less to wait for. It reports any failure.
  if (large && !target_.empty()) sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void OutputFile::commit() {
  if (target_.empty()) return;
  if (fdatasync(descriptor_) != 0) fail_to_write();
  const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
  if (!named_ && linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0)
    fail_to_write();
  named_ = true;
  if (rename(temporary_.c_str(), target_.c_str()) != 0) fail_to_write();
  named_ = false;
}

void OutputFile::fail_to_write() const { fail(Fault::input, "{}: cannot write: {}", path_, last_system_error()); }

}  // namespace statsreduce
