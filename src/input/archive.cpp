#include "input/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <charconv>
#include <clocale>
#include <filesystem>

#include "base/text.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBlockBytes = 1 << 16;

/// The oldest format and volume labels have no magic word.
bool has_tar_checksum(std::string_view start) {
  if (start.size() < 512 || start.substr(0, 512).find('\0') == std::string_view::npos) return false;
  const std::string_view digits = trim(start.substr(148, 8));
  int written = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), written, 8);
  int sum = 0;
  for (std::size_t i = 0; i < 512; ++i) sum += i >= 148 && i < 156 ? ' ' : static_cast<unsigned char>(start[i]);
  return sum == written;
}

[[noreturn]] void refuse_archive(std::string_view cause) {
  throw ReadError(fmt::format("cannot read the archive: {}", cause));
}

/// libarchive gives members' names in the thread's locale, and loses those that it cannot show.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  static locale_t utf8() {
    static auto* const locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t before_ = uselocale(utf8());
};

/// Where the last block of a file starts that is not all zeros.
std::uint64_t last_block_with_data(FileSource& file, std::uint64_t size) {
  std::string block;
  while (size > 0 && block.find_first_not_of('\0') == std::string::npos) {
    size -= std::min<std::uint64_t>(size, kBlockBytes);
    file.seek(size);
    block.clear();
    read_into(block, file, kBlockBytes);
  }
  return size;
}

}  // namespace

bool is_zip(std::string_view start) { return start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06"); }

bool is_tar(std::string_view start) {
  // The zero byte tells a header from XML that happens to say "ustar" there.
  return (start.size() >= 265 && start.substr(257, 5) == "ustar" && (start[262] == '\0' || start[264] == '\0')) ||
         has_tar_checksum(start);
}

/// An exception must not cross libarchive's frames, so it waits in `error_`.
struct Archive::Callbacks {
  template <class Work>
  static la_int64_t guarded(void* client, const Work& work) {
    auto& self = *static_cast<Archive*>(client);
    try {
      return static_cast<la_int64_t>(work(self));
    } catch (...) {
      self.error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static la_ssize_t fetch(archive* /*handle*/, void* client, const void** block) {
    return guarded(client, [&](Archive& self) {
      *block = self.block_.data();
      return self.read_block();
    });
  }

  static la_int64_t seek(archive* /*handle*/, void* client, la_int64_t offset, int whence) {
    return guarded(client, [&](Archive& self) {
      const std::uint64_t from = whence == SEEK_END ? self.size_ : self.position_;
      self.position_ = std::min(self.size_, (whence == SEEK_SET ? 0 : from) + static_cast<std::uint64_t>(offset));
      self.file_->seek(self.position_);
      return self.position_;
    });
  }
};

Archive::Archive(ByteSource& bytes, Format format)
    : bytes_(bytes), format_(format), block_(kBlockBytes), handle_(archive_read_new(), archive_read_free) {
  if (format == Format::tar) archive_read_support_format_tar(handle_.get());
  if (format == Format::zip) archive_read_support_format_zip_streamable(handle_.get());
  check(archive_read_open(handle_.get(), this, nullptr, Callbacks::fetch, nullptr));
}

Archive::Archive(FileSource& zip, std::uint64_t size)
    : bytes_(zip),
      file_(&zip),
      format_(Format::zip),
      block_(kBlockBytes),
      handle_(archive_read_new(), archive_read_free) {
  const std::uint64_t data = last_block_with_data(zip, size);
  const std::uint64_t tail = data - std::min<std::uint64_t>(data, ZipEnd::kNeeded);
  zip.seek(tail);
  std::string bytes;
  read_into(bytes, zip, ZipEnd::kNeeded + 2 * kBlockBytes);
  zip_end_ = ZipEnd(tail);
  zip_end_.add(bytes);
  size_ = zip_end_.directory().end;  // libarchive would not find it before a long comment
  zip.seek(0);
  archive_read_support_format_zip_seekable(handle_.get());
  archive_read_set_seek_callback(handle_.get(), Callbacks::seek);
  check(archive_read_open(handle_.get(), this, nullptr, Callbacks::fetch, nullptr));
}

std::optional<Archive::Entry> Archive::next() {
  const Utf8Locale names;
  const auto normal = [](const char* name, const char* in_utf8) {
    if (name == nullptr) name = in_utf8;
    return fs::path(name != nullptr ? name : "unnamed").lexically_normal();
  };
  archive_entry* entry = nullptr;
  while (true) {
    const int status = archive_read_next_header(handle_.get(), &entry);
    if (status == ARCHIVE_EOF) break;
    // Only its words tell a name that could not be converted from a header that could not be read.
    if (status != ARCHIVE_WARN || cause().find("be converted") == std::string_view::npos) check(status);
    ++headers_;
    const fs::path path = normal(archive_entry_pathname(entry), archive_entry_pathname_utf8(entry));
    if (const char* target = archive_entry_hardlink(entry))
      return Entry{Entry::Kind::hard_link, path, normal(target, target)};
    if (archive_entry_filetype(entry) == AE_IFREG) return Entry{Entry::Kind::file, path, {}};
    if (archive_entry_filetype(entry) == AE_IFDIR) return Entry{Entry::Kind::folder, path / "", {}};
    if (archive_entry_filetype(entry) != AE_IFLNK) continue;
    const fs::path target = normal(archive_entry_symlink(entry), archive_entry_symlink_utf8(entry));
    return Entry{Entry::Kind::symbolic_link, path, (path.parent_path() / target).lexically_normal()};
  }
  // What follows matters too: the checksum of a compressed archive, or members that libarchive did not come to.
  while (file_ == nullptr && read_block() > 0) continue;
  format_ == Format::zip ? check_zip_end() : check_tar_end();
  return std::nullopt;
}

std::size_t Archive::read(std::span<char> out) {
  const la_ssize_t got = archive_read_data(handle_.get(), out.data(), out.size());
  check(got);
  return static_cast<std::size_t>(got);
}

std::size_t Archive::read_block() {
  const std::span<char> room = std::span(block_).first(std::min<std::uint64_t>(block_.size(), size_ - position_));
  const std::string_view bytes(block_.data(), bytes_.read(room));
  if (format_ == Format::zip && file_ == nullptr) zip_end_.add(bytes);
  if (const std::size_t last = bytes.find_last_not_of('\0'); last != std::string_view::npos)
    data_end_ = position_ + last + 1;
  position_ += bytes.size();
  return bytes.size();
}

void Archive::check_zip_end() {
  if (const ZipEnd::Directory directory = zip_end_.directory(); !directory.lists(headers_))
    refuse_archive(fmt::format("it lists {}, but {} could be found", count_of(directory.members, "member"), headers_));
}

/// A tar ends at a block of zeros, so one in which a member was overwritten with zeros seems to end there.
void Archive::check_tar_end() {
  const auto end = static_cast<std::uint64_t>(archive_read_header_position(handle_.get()));
  if (position_ <= end) refuse_archive("it is cut short");
  if (data_end_ > end) {
    refuse_archive(fmt::format(
        "it ends at byte {}, and data follows. A member was overwritten with zeros, or several tar files were joined; "
        "give each as a file of its own",
        end));
  }
  // Two blocks of zeros, and then as many as fill a record. Larger records than usual cannot be told from damage.
  constexpr std::uint64_t most_padding = 1024 + 10240;
  if (position_ - end >= most_padding) {
    refuse_archive(
        fmt::format("its last {} bytes are zeros, which is more than the usual padding, so members seem lost. If it "
                    "was made with tar -b, unpack it first",
                    position_ - end));
  }
}

void Archive::check(std::int64_t status) {
  if (error_) std::rethrow_exception(error_);
  if (status < 0) refuse_archive(cause());
}

std::string_view Archive::cause() {
  const char* text = archive_error_string(handle_.get());
  return trim(text != nullptr ? text : "it is cut short");
}

}  // namespace statsreduce
