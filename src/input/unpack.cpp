#include "input/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <charconv>
#include <clocale>
#include <filesystem>
#include <map>
#include <set>
#include <vector>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "input/decompress.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLayers = 8;
constexpr std::size_t kLargestDtd = 64 << 20;

bool is_zip(std::string_view start) { return start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06"); }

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

bool is_tar(std::string_view start) {
  // The zero byte tells a header from XML that happens to say "ustar" there.
  return (start.size() >= 265 && start.substr(257, 5) == "ustar" && (start[262] == '\0' || start[264] == '\0')) ||
         has_tar_checksum(start);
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

/// The last bytes of a zip stream. libarchive skips a member whose header is damaged; only the total there shows it.
class ZipEnd {
 public:
  void add(std::string_view bytes) {
    const auto zeros = [](std::string_view some) { return some.find_first_not_of('\0') == std::string_view::npos; };
    if (zeros(bytes) && tail_.size() >= kRecord && zeros(std::string_view(tail_).substr(tail_.size() - kRecord)))
      return;  // padding, which may be of any length
    if (tail_.size() > 4 * kKept) tail_.erase(0, tail_.size() - kKept);
    tail_ += bytes;
  }

  void check(std::uint64_t headers) const {
    const std::size_t end = tail_.rfind("PK\x05\x06");
    if (end == std::string::npos || end + kRecord > tail_.size()) refuse_archive("it is cut short");
    std::uint64_t total = number_at(end + 10, 2);
    const std::size_t wide_end = total == 0xFFFF ? tail_.rfind("PK\x06\x06", end) : std::string::npos;
    if (wide_end != std::string::npos && wide_end + 40 <= end) total = number_at(wide_end + 32, 8);
    // Some writers let the 16 bits overflow.
    if (total != headers && total != (headers & 0xFFFF))
      refuse_archive(fmt::format("it lists {}, but {} could be found", count_of(total, "member"), headers));
  }

 private:
  static constexpr std::size_t kRecord = 22;
  static constexpr std::size_t kKept = 3 << 16;  // for the longest comment, and a block of padding

  [[nodiscard]] std::uint64_t number_at(std::size_t at, std::size_t bytes) const {
    std::uint64_t number = 0;
    while (bytes-- > 0) number = number << 8 | static_cast<unsigned char>(tail_[at + bytes]);
    return number;
  }

  std::string tail_;
};

bool stays_inside(const fs::path& relative) {
  return !relative.empty() && relative.is_relative() && *relative.lexically_normal().begin() != "..";
}

std::string extension_of(std::string_view path) {
  fs::path name(ascii_lower(path));
  while (std::set<fs::path>{".gz", ".bz2", ".xz", ".zst"}.contains(name.extension())) name = name.stem();
  return name.extension();
}

bool is_dtd_part(std::string_view extension) {
  return extension == ".dtd" || extension == ".ent" || extension == ".mod";
}

/// A tar or zip file. As a source, it gives the current member.
class Archive final : public Source {
 public:
  /// A zip file on disk is opened by `path`: only its central directory says reliably what it holds.
  Archive(Source& bytes, bool zip, const std::string* path)
      : bytes_(bytes), zip_(zip), on_disk_(path != nullptr), block_(1 << 16) {
    archive_read_support_format_tar(handle());
    archive_read_set_options(handle(), "tar:read_concatenated_archives");
    if (path != nullptr) {
      archive_read_support_format_zip_seekable(handle());
      check(archive_read_open_filename(handle(), path->c_str(), 1 << 18));
    } else {
      archive_read_support_format_zip_streamable(handle());
      check(archive_read_open(handle(), this, nullptr, fetch, nullptr));
    }
  }

  /// Moves to the next file and gives its path.
  std::optional<std::string> next() {
    const Utf8Locale names;
    archive_entry* entry = nullptr;
    while (true) {
      const int status = archive_read_next_header(handle(), &entry);
      if (status == ARCHIVE_EOF) return check_end(), std::nullopt;
      // Only its words tell a name that could not be converted from a header that could not be read.
      if (status != ARCHIVE_WARN || cause().find("be converted") == std::string_view::npos) check(status);
      ++headers_;
      if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) continue;
      const char* name = archive_entry_pathname(entry);
      if (name == nullptr) name = archive_entry_pathname_utf8(entry);
      const std::string path = fs::path(name != nullptr ? name : "unnamed").lexically_normal();
      const int copy = ++seen_[path];  // tar lets a path occur twice
      return copy == 1 ? path : fmt::format("{}#{}", path, copy);
    }
  }

  std::size_t read(std::span<char> out) override {
    const la_ssize_t got = archive_read_data(handle(), out.data(), out.size());
    check(got);
    return static_cast<std::size_t>(got);
  }

 private:
  static la_ssize_t fetch(archive* /*handle*/, void* client, const void** block) {
    auto& self = *static_cast<Archive*>(client);
    try {
      *block = self.block_.data();
      return static_cast<la_ssize_t>(self.read_block());
    } catch (...) {
      self.error_ = std::current_exception();  // an exception must not cross libarchive's frames
      return ARCHIVE_FATAL;
    }
  }

  std::size_t read_block() {
    const std::size_t got = bytes_.read(block_);
    if (zip_) zip_end_.add({block_.data(), got});
    return got;
  }

  void check_end() {
    // A whole tar ends with blocks of zeros, which were read in search of a header.
    if (!zip_ && archive_filter_bytes(handle(), 0) == archive_read_header_position(handle()))
      refuse_archive("it is cut short");
    if (on_disk_) return;
    // The checksum of a compressed archive comes after its last member.
    while (read_block() > 0) {
    }
    if (zip_) zip_end_.check(headers_);
  }

  void check(la_ssize_t status) {
    if (error_) std::rethrow_exception(error_);
    if (status >= 0) return;
    refuse_archive(cause());
  }

  std::string_view cause() {
    const char* text = archive_error_string(handle());
    return trim(text != nullptr ? text : "it is cut short");
  }

  archive* handle() { return handle_.get(); }

  Source& bytes_;
  bool zip_, on_disk_;
  std::vector<char> block_;
  ZipEnd zip_end_;
  std::uint64_t headers_ = 0;
  std::exception_ptr error_;
  std::map<std::string, int> seen_;
  std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(), archive_read_free};
};

class Unpacker {
 public:
  Unpacker(const Input& input, unsigned helpers, Meter* meter, const std::function<void(Member&)>& visit)
      : input_(input), helpers_(input.bytes >= 1 << 18 ? helpers : 0), meter_(meter), visit_(visit) {}

  void open(Source& source, const std::string& inner_path, int layer) {
    if (layer > kMostLayers)
      throw ReadError(fmt::format("more than {} layers of compression and archives", kMostLayers));
    Lookahead bytes(source);
    try {
      const std::string_view start = bytes.peek(bytes.peek(1).starts_with('<') ? 1 : 512);
      const bool tar = is_tar(start);  // first, because a tar starts with a name, which may look like anything
      if (tar || is_zip(start)) {
        Archive archive(bytes, !tar, !tar && layer == 0 && input_.regular ? &input_.path : nullptr);
        while (const auto path = archive.next()) open(archive, inner_path + '/' + *path, layer + 1);
      } else if (const Compression compression = compression_of(start); compression != Compression::none) {
        open(*decompress_ahead(compression, bytes, layer == 0 ? helpers_ : 0), inner_path, layer + 1);
      } else {
        visit(bytes, inner_path, layer == 0);
      }
    } catch (const ReadError& error) {
      fail(Fault::input, "{}{}: {}", input_.path, inner_path, error.what());
    }
  }

 private:
  void visit(Lookahead& bytes, const std::string& inner_path, bool plain) {
    const std::string path = input_.path + inner_path;
    Member member{inner_path, bytes, {}, path.substr(0, path.rfind('/') + 1), inner_path.empty() && !input_.in_folder};
    if (inner_path.empty()) {
      if (input_.regular) member.neighbours = neighbours_of(input_.path);
      if (plain && input_.bytes >= MappedFile::kSmallest) member.mapped = MappedFile::open(input_.path, 0, meter_);
    } else {
      if (!input_.regular) remember_dtd(member);
      member.neighbours = [this, &inner_path](const std::string& relative) { return find_dtd(inner_path, relative); };
    }
    visit_(member);
  }

  void remember_dtd(Member& member) {
    if (is_dtd_part(extension_of(member.inner_path))) dtds_[member.inner_path] = member.bytes.peek(kLargestDtd);
  }

  /// A DTD may come after its documents, so the first search reads the archive a second time.
  std::optional<std::string> find_dtd(const std::string& from, const std::string& relative) {
    if (!stays_inside(relative)) return std::nullopt;
    if (input_.regular && !std::exchange(searched_, true)) {
      for_each_member(input_, helpers_, nullptr, [&](Member& member) { remember_dtd(member); });
    }
    const auto found = dtds_.find((fs::path(from).parent_path() / relative).lexically_normal());
    return found == dtds_.end() ? std::nullopt : std::optional(found->second);
  }

  const Input& input_;
  unsigned helpers_;
  Meter* meter_;
  const std::function<void(Member&)>& visit_;
  std::map<std::string, std::string> dtds_;
  bool searched_ = false;
};

}  // namespace

Neighbours neighbours_of(const std::string& path) {
  return [path](const std::string& relative) -> std::optional<std::string> {
    std::error_code error;
    const fs::path folder = fs::canonical(fs::absolute(path).parent_path(), error);
    if (error || !stays_inside(relative)) return std::nullopt;
    const fs::path file = fs::canonical(folder / relative, error);  // a link must not lead outside either
    if (error || !stays_inside(file.lexically_relative(folder)) || !fs::is_regular_file(file)) return std::nullopt;
    return read_file(file, 0, kLargestDtd);
  };
}

void for_each_member(const Input& input, unsigned helpers, Meter* meter, const std::function<void(Member&)>& visit) {
  try {
    FileSource file(input.path, 0, meter);
    file.expect(input.bytes);
    Unpacker(input, helpers, meter, visit).open(file, "", 0);
  } catch (const ReadError& error) {
    fail(Fault::input, "{}: {}", input.path, error.what());
  }
}

bool is_packed(std::string_view start) {
  return compression_of(start) != Compression::none || is_zip(start) || is_tar(start);
}

bool starts_with_markup(std::string_view start) {
  const std::size_t first = start.find_first_not_of(std::string_view(" \t\r\n\xEF\xBB\xBF\xFE\xFF\0", 10));
  return first != std::string_view::npos && start[first] == '<';
}

bool is_xml(std::string_view path, Lookahead& bytes) {
  if (path.substr(path.rfind('/') + 1).starts_with('.')) return false;  // such as macOS's ._name.xml
  if (path.ends_with(".xml")) return true;
  const std::string extension = extension_of(path);
  if (extension == ".xml") return true;
  if (is_dtd_part(extension) || extension == ".html" || extension == ".htm" || extension == ".md") return false;
  return starts_with_markup(bytes.peek(4096));
}

}  // namespace statsreduce
