#include "input/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>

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
bool is_tar(std::string_view start) {
  // The zero byte tells a header from XML that happens to say "ustar" there.
  return start.size() >= 265 && start.substr(257, 5) == "ustar" && (start[262] == '\0' || start[264] == '\0');
}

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
  Archive(Source& bytes, const std::string* path) : bytes_(bytes), block_(1 << 16) {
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
    archive_entry* entry = nullptr;
    while (true) {
      const int status = archive_read_next_header(handle(), &entry);
      if (status == ARCHIVE_EOF) return std::nullopt;
      if (status != ARCHIVE_WARN) check(status);  // a warning is a name that this locale cannot show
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
      return static_cast<la_ssize_t>(self.bytes_.read(self.block_));
    } catch (...) {
      self.error_ = std::current_exception();  // an exception must not cross libarchive's frames
      return ARCHIVE_FATAL;
    }
  }

  void check(la_ssize_t status) {
    if (error_) std::rethrow_exception(error_);
    if (status >= 0) return;
    const char* cause = archive_error_string(handle());
    throw ReadError(fmt::format("the archive is damaged or cut short: {}", trim(cause != nullptr ? cause : "no data")));
  }

  archive* handle() { return handle_.get(); }

  Source& bytes_;
  std::vector<char> block_;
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
      if (const Compression compression = compression_of(start); compression != Compression::none) {
        open(*decompress_ahead(compression, bytes, layer == 0 ? helpers_ : 0), inner_path, layer + 1);
      } else if (is_zip(start) || is_tar(start)) {
        const bool on_disk = is_zip(start) && layer == 0 && input_.regular;
        Archive archive(bytes, on_disk ? &input_.path : nullptr);
        while (const auto path = archive.next()) open(archive, inner_path + '/' + *path, layer + 1);
        // The checksum of a compressed archive comes after its last member.
        for (std::string rest; !on_disk && read_into(rest, bytes, 1 << 16) > 0;) rest.clear();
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
