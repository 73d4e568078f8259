#include "sketch/format/sections.hpp"

#include <filesystem>
#include <mutex>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "input/byte_source.hpp"
#include "input/file_kinds.hpp"

namespace statsreduce {
namespace {

/// The line ends and the high byte show at once if a transfer treated the file as text.
constexpr std::size_t kHeaderBytes = kSketchMagic.size() + 1;
constexpr std::size_t kWordBytes = 8;
constexpr std::size_t kWorthAThread = 64 << 10;
/// The directory's offset, its checksum, and that of the whole file.
constexpr std::size_t kTrailerBytes = 3 * kWordBytes;

std::string bytes_of(std::uint64_t word) {
  const auto bytes = std::bit_cast<std::array<char, kWordBytes>>(word);
  return {bytes.begin(), bytes.end()};
}

std::uint64_t word_at(std::string_view bytes, std::size_t offset) {
  std::uint64_t word = 0;
  bytes.copy(reinterpret_cast<char*>(&word), kWordBytes, offset);
  return word;
}

std::uint64_t checksum_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

[[noreturn]] void refuse_checksum() { throw ReadError("its checksum is wrong, so it was changed or cut short"); }

class BytesInMemory final : public StoredBytes {
 public:
  explicit BytesInMemory(std::string bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
  [[nodiscard]] std::string read(std::uint64_t offset, std::uint64_t bytes) const override {
    if (offset > size() || bytes > size() - offset) throw ReadError("it is cut short");
    return bytes_.substr(offset, bytes);
  }

 private:
  std::string bytes_;
};

/// A file that is replaced, as `sketch old.srk -o old.srk` does, stays readable through its descriptor.
class BytesInFile final : public StoredBytes {
 public:
  explicit BytesInFile(const std::string& path) : file_(path), size_(file_.size()) {}

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] std::string read(std::uint64_t offset, std::uint64_t bytes) const override {
    const std::lock_guard lock(mutex_);
    file_.seek(offset);
    std::string part;
    reserve_large(part, std::min(bytes, size_));
    if (read_into(part, file_, bytes) < bytes) throw ReadError("it is cut short");
    return part;
  }

 private:
  mutable std::mutex mutex_;
  mutable FileSource file_;
  std::uint64_t size_;
};

}  // namespace

SectionWriter::SectionWriter(std::function<void(std::string_view)> emit, unsigned threads)
    : emit_(std::move(emit)), threads_(threads) {
  XXH3_64bits_reset(&checksum_);
  write(std::string(kSketchMagic) + static_cast<char>(kFormatVersion));
}

void SectionWriter::write(std::string_view bytes) {
  XXH3_64bits_update(&checksum_, bytes.data(), bytes.size());
  written_ += bytes.size();
  emit_(bytes);
}

void SectionWriter::add_bytes(const SectionEntry& entry, std::string bytes, Effort effort) {
  const bool gets_thread = threads_ > 1 && bytes.size() >= kWorthAThread;
  while (gets_thread && busy_threads_ >= threads_) write_first_waiting();
  const auto policy = gets_thread ? std::launch::async : std::launch::deferred;
  waiting_.push_back({entry, std::async(policy, compress_frames, std::move(bytes), effort), gets_thread});
  if (gets_thread) ++busy_threads_;
  if (busy_threads_ == 0) write_first_waiting();
}

void SectionWriter::write_first_waiting() {
  Waiting first = std::move(waiting_.front());
  waiting_.pop_front();
  if (first.has_thread) --busy_threads_;
  const std::string frames = first.frames.get();
  first.entry.offset = written_;
  first.entry.bytes = frames.size();
  first.entry.checksum = checksum_of(frames);
  directory_.push_back(std::move(first.entry));
  write(frames);
}

void SectionWriter::finish() {
  while (!waiting_.empty()) write_first_waiting();
  const std::string directory = to_portable(directory_);
  write(directory + bytes_of(written_) + bytes_of(checksum_of(directory)));
  emit_(bytes_of(XXH3_64bits_digest(&checksum_)));
}

std::shared_ptr<const StoredBytes> StoredBytes::of_file(const std::string& path) {
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return in_memory(read_file(path));
  try {
    return std::make_shared<BytesInFile>(path);
  } catch (const ReadError& error) {
    fail(Fault::input, "{}: {}", path, error.what());
  }
}

std::shared_ptr<const StoredBytes> StoredBytes::in_memory(std::string bytes) {
  return std::make_shared<BytesInMemory>(std::move(bytes));
}

int StoredBytes::format_version() const {
  const std::string header = read(0, kHeaderBytes);
  if (!header.starts_with(kSketchMagic)) throw ReadError("its first bytes are wrong; was it copied as text?");
  return static_cast<unsigned char>(header.back());
}

std::string StoredBytes::checked_body() const {
  if (size() < kHeaderBytes + kWordBytes) throw ReadError("it is cut short");
  std::string bytes = read(0, size());
  const std::uint64_t checksum = word_at(bytes, bytes.size() - kWordBytes);
  bytes.resize(bytes.size() - kWordBytes);
  if (checksum != checksum_of(bytes)) refuse_checksum();
  bytes.erase(0, kHeaderBytes);
  return bytes;
}

bool starts_as_sketch(std::string_view start) { return start.starts_with(kSketchMagic.substr(0, 4)); }

SectionReader::SectionReader(std::shared_ptr<const StoredBytes> bytes) : bytes_(std::move(bytes)) {
  if (bytes_->size() < kHeaderBytes + kTrailerBytes) throw ReadError("it is cut short");
  const std::uint64_t end = bytes_->size() - kTrailerBytes;
  const std::string trailer = bytes_->read(end, kTrailerBytes);
  const std::uint64_t begin = word_at(trailer, 0);
  if (begin > end) refuse_checksum();
  const std::string directory = bytes_->read(begin, end - begin);
  if (checksum_of(directory) != word_at(trailer, kWordBytes)) refuse_checksum();
  PortableReader(directory).read_all(directory_);
  std::ranges::sort(directory_, {}, &SectionEntry::name);
}

std::string SectionReader::bytes_of(const std::string& name, std::size_t padding) const {
  const auto entry = std::ranges::lower_bound(directory_, name, {}, &SectionEntry::name);
  if (entry == directory_.end() || entry->name != name)
    throw ReadError(fmt::format("it lacks the section {}", quote(name)));
  const std::string frames = bytes_->read(entry->offset, entry->bytes);
  if (checksum_of(frames) != entry->checksum)
    throw ReadError(fmt::format("the checksum of its section {} is wrong, so it was changed", quote(name)));
  return decompress_frames(frames, padding);
}

}  // namespace statsreduce
