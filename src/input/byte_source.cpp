#include "input/byte_source.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/fail.hpp"
#include "base/memory.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kLongestRead = 1 << 18;

std::size_t append_one_read(std::string& text, ByteSource& source, std::size_t most) {
  const std::size_t old_size = text.size();
  text.resize(old_size + most);
  std::size_t got = 0;
  try {
    got = source.read(std::span(text).subspan(old_size));
  } catch (...) {
    text.resize(old_size);
    throw;
  }
  text.resize(old_size + got);
  return got;
}

/// Reads grow with what has been read, so that a tiny file does not pay for clearing a large buffer.
std::size_t next_read_size(const std::string& text) { return std::clamp<std::size_t>(text.size(), 4096, kLongestRead); }

}  // namespace

std::size_t read_into(std::string& text, ByteSource& source, std::size_t bytes) {
  std::size_t total = 0;
  while (total < bytes) {
    const std::size_t got = append_one_read(text, source, std::min(bytes - total, next_read_size(text)));
    if (got == 0) break;
    total += got;
  }
  return total;
}

std::size_t hand_over(std::string_view& bytes, std::span<char> out) {
  const std::size_t count = bytes.copy(out.data(), out.size());
  bytes.remove_prefix(count);
  return count;
}

FileSource::FileSource(const std::string& path, std::uint64_t offset, Meter* meter)
    : descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)), meter_(meter) {
  if (descriptor_ < 0) throw ReadError("cannot open: " + last_system_error());
  if (offset > 0 && lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) {
    const std::string cause = last_system_error();
    close(descriptor_);
    throw ReadError("cannot seek: " + cause);
  }
}

void FileSource::seek(std::uint64_t offset) {
  if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0)
    throw ReadError("cannot seek: " + last_system_error());
  expected_ = 0;
  ended_ = false;
}

std::uint64_t FileSource::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) throw ReadError("cannot read: " + last_system_error());
  return static_cast<std::uint64_t>(status.st_size);
}

FileSource::~FileSource() { close(descriptor_); }

std::size_t FileSource::read(std::span<char> out) {
  if (meter_ != nullptr) meter_->throw_if_cancelled();
  if (ended_ || out.empty()) return 0;
  ssize_t got = 0;
  while ((got = ::read(descriptor_, out.data(), out.size())) < 0) {
    if (errno != EINTR) throw ReadError("cannot read: " + last_system_error());
  }
  if (meter_ != nullptr) meter_->progress.bytes_read += static_cast<std::uint64_t>(got);
  expected_ -= static_cast<std::uint64_t>(got);
  ended_ = got == 0 || (expected_ == 0 && static_cast<std::size_t>(got) < out.size());
  return static_cast<std::size_t>(got);
}

std::size_t CallersSource::read(std::span<char> out) {
  if (meter_ != nullptr) meter_->throw_if_cancelled();
  if (ended_ || out.empty()) return 0;
  const std::size_t got = source_.read ? source_.read(out) : hand_over(rest_, out);
  if (got > out.size()) throw ReadError("its function says that it read more than the buffer holds");
  if (meter_ != nullptr) meter_->progress.bytes_read += got;
  ended_ = got == 0;
  return got;
}

std::string read_file(const std::string& path, std::uint64_t offset, std::size_t bytes) {
  try {
    FileSource file(path, offset);
    std::string text;
    std::error_code unknown;
    if (const std::uintmax_t size = bytes == SIZE_MAX ? std::filesystem::file_size(path, unknown) : 0; !unknown)
      reserve_large(text, size + kLongestRead);
    read_into(text, file, bytes);
    return text;
  } catch (const ReadError& error) {
    fail(Fault::input, "{}: {}", path, error.what());
  }
}

std::size_t Lookahead::read(std::span<char> out) {
  if (taken_ == held_.size()) return inner_.read(out);
  const std::size_t count = held_.copy(out.data(), out.size(), taken_);
  taken_ += count;
  return count;
}

std::string_view Lookahead::peek(std::size_t bytes) {
  if (held_.size() - taken_ < bytes) {
    held_.erase(0, std::exchange(taken_, 0));
    while (held_.size() < bytes && append_one_read(held_, inner_, next_read_size(held_)) > 0) continue;
  }
  return std::string_view(held_).substr(taken_);
}

void Lookahead::unread(std::string_view bytes) {
  if (bytes.size() <= taken_) {
    taken_ -= bytes.size();
    bytes.copy(held_.data() + taken_, bytes.size());
  } else {
    held_.replace(0, std::exchange(taken_, 0), bytes);
  }
}

}  // namespace statsreduce
