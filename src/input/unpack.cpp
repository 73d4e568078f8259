#include "input/unpack.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "input/archive.hpp"
#include "input/decompress.hpp"
#include "input/encoding.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLayers = 8;
constexpr int kMostLinks = 40;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_compression_ending(const fs::path& extension) {
  return is_among(extension.native(), {".gz", ".bz2", ".xz", ".zst"});
}

/// In lower case, and before those of compression.
std::string extension_of(std::string_view path) {
  fs::path name(ascii_lower(path));
  while (is_compression_ending(name.extension())) name = name.stem();
  return name.extension();
}

bool is_dtd_part(std::string_view path) { return is_among(extension_of(path), {".dtd", ".ent", ".mod"}); }

bool is_never_xml(std::string_view path) {
  return is_dtd_part(path) || is_among(extension_of(path), {".html", ".htm", ".md"});
}

/// Such as `.git/a.xml`, or macOS's `._a.xml`.
bool is_hidden(std::string_view path) {
  return std::ranges::any_of(split(path, '/'),
                             [](std::string_view name) { return name.front() == '.' && name != ".." && name != "."; });
}

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// What one archive has held so far. Unpacked, a later member would replace an earlier one of its name, and a link
/// would be a file. We read each member once, in passing, so where that would differ we can only say so.
class Contents {
 public:
  /// `has_data` if it is XML, or an archive with XML.
  void add_file(const std::string& path, bool has_data) {
    const auto [file, added] = files_.try_emplace(path, has_data);
    if (!added && (has_data || file->second || (is_dtd_part(path) && !is_hidden(path)))) {
      throw ReadError(
          fmt::format("it holds {} twice, as after an update, and only the later one should count. Unpack "
                      "it, and name the folder",
                      quote(path)));
    }
  }

  void add_link(const Archive::Entry& link) {
    if (link.path != link.target && !is_hidden(link.path) && !is_never_xml(link.path)) links_.push_back(link);
    if (link.kind == Archive::Entry::Kind::symbolic_link) symbolic_.insert(link.path);
  }

  void check_links() const {
    for (const Archive::Entry& link : links_) {
      const auto file = files_.find(link.target);
      // A second name by a hard link is a second file. A symbolic one adds nothing to what was read under the first.
      const bool adds_nothing =
          link.kind == Archive::Entry::Kind::hard_link
              ? file != files_.end() && !file->second && extension_of(link.path) != ".xml"
              : file != files_.end() || symbolic_.contains(link.target) || has_folder(link.target);
      if (adds_nothing && !is_hidden(link.target)) continue;
      throw ReadError(
          fmt::format("its member {} is only a link, to {}. Unpack it and name the folder, or pack it with "
                      "tar --dereference --hard-dereference",
                      quote(link.path), quote(link.target)));
    }
  }

 private:
  [[nodiscard]] bool has_folder(const std::string& path) const {
    const std::string inside = path.ends_with('/') ? path : path + '/';
    const auto next = files_.lower_bound(inside);
    return path == "." || (next != files_.end() && next->first.starts_with(inside));
  }

  std::map<std::string, bool> files_;
  std::vector<Archive::Entry> links_;
  std::set<std::string> symbolic_;
};

/// The members of an input that documents may name as DTDs, by their inner paths.
struct Dtds {
  std::map<std::string, std::optional<std::string>> files;  ///< Only those that are named as DTDs are kept.
  std::map<std::string, std::string> links;
};

class Unpacker {
 public:
  Unpacker(const Input& input, unsigned helpers, Meter* meter, const std::function<void(Member&)>& visit)
      : input_(input), helpers_(input.bytes >= 1 << 18 ? helpers : 0), meter_(meter), visit_(visit) {}

  /// With `gather_dtds`, as from a pipe, which cannot be searched later.
  void run(bool gather_dtds) {
    gathers_dtds_ = gather_dtds;
    try {
      FileSource file(input_.path, 0, meter_);
      file.expect(input_.bytes);
      file_ = &file;
      open(file, {.hidden = input_.in_folder && name_of(input_.path).starts_with('.')});
    } catch (const ReadError& error) {
      fail(Fault::input, "{}: {}", input_.path, error.what());
    }
  }

 private:
  struct Layer {
    std::string inner_path;
    int depth = 0;
    bool hidden = false;
    bool decompressed = false;
  };

  /// Returns whether it had any XML.
  bool open(Source& source, const Layer& layer) {
    if (layer.depth > kMostLayers)
      throw ReadError(fmt::format("more than {} layers of compression and archives", kMostLayers));
    Lookahead bytes(source);
    try {
      if (layer.hidden) return visit(bytes, layer);
      const std::string_view start = bytes.peek(bytes.peek(1).starts_with('<') ? 1 : 512);
      // A tar comes first, because it starts with a name, which may look like anything.
      if (is_tar(start)) return open_members(Archive(bytes, Archive::Format::tar), layer);
      if (is_zip(start) && layer.depth == 0 && input_.regular)
        return open_members(Archive(*file_, input_.bytes), layer);
      if (is_zip(start)) return open_members(Archive(bytes, Archive::Format::zip), layer);
      const Compression compression = compression_of(start);
      if (compression == Compression::none) return visit(bytes, layer);
      return open(*decompress_ahead(compression, bytes, layer.depth == 0 ? helpers_ : 0),
                  {layer.inner_path, layer.depth + 1, false, true});
    } catch (const ReadError& error) {
      fail(Fault::input, "{}{}: {}", input_.path, layer.inner_path, error.what());
    }
  }

  bool open_members(Archive&& archive, const Layer& layer) {
    const auto inner = [&](const std::string& path) { return layer.inner_path + '/' + path; };
    Contents contents;
    bool has_xml = false;
    while (const std::optional<Archive::Entry> entry = archive.next()) {
      refuse_if_missed(inner(entry->path));
      if (entry->kind == Archive::Entry::Kind::file) {
        const bool member_has_xml = open(archive, {inner(entry->path), layer.depth + 1, is_hidden(entry->path)});
        contents.add_file(entry->path, member_has_xml);
        has_xml = has_xml || member_has_xml;
      } else {
        contents.add_link(*entry);
        if (gathers_dtds_) dtds_.links[normal(inner(entry->path))] = normal(inner(entry->target));
      }
    }
    contents.check_links();
    return has_xml;
  }

  bool visit(Lookahead& bytes, const Layer& layer) {
    const std::string path = input_.path + layer.inner_path;
    Member member{layer.inner_path, bytes, {}, path.substr(0, path.rfind('/') + 1), kind_of(path, bytes, layer)};
    if (layer.inner_path.empty()) {
      if (input_.regular) member.neighbours = neighbours_of(input_.path, input_.depth);
      member.folder += std::to_string(input_.depth);
      if (layer.depth == 0 && input_.bytes >= MappedFile::kSmallest)
        member.mapped = MappedFile::open(input_.path, 0, meter_);
    } else {
      if (gathers_dtds_ && member.kind != Member::Kind::xml) keep_dtd(member);
      member.neighbours = [this, &layer](const std::string& wanted) { return find_dtd(layer.inner_path, wanted); };
    }
    visit_(member);
    return member.kind == Member::Kind::xml;
  }

  [[nodiscard]] Member::Kind kind_of(const std::string& path, Lookahead& bytes, const Layer& layer) const {
    if (layer.hidden) return Member::Kind::hidden;
    if ((layer.inner_path.empty() && !input_.in_folder) || is_xml(path, bytes)) return Member::Kind::xml;
    const bool named_as_archive = is_among(extension_of(path), {".tar", ".tgz", ".zip"});
    if (named_as_archive || (!layer.decompressed && is_compression_ending(fs::path(ascii_lower(path)).extension())))
      throw ReadError("it is not what its name says: it is empty or damaged");
    return Member::Kind::other;
  }

  static std::string normal(const std::string& inner_path) { return fs::path(inner_path).lexically_normal(); }

  void keep_dtd(Member& member) {
    std::optional<std::string>& kept = dtds_.files[normal(member.inner_path)];
    if (is_dtd_part(member.inner_path) && member.bytes.peek(kLargestDtd + 1).size() <= kLargestDtd)
      kept = member.bytes.peek(0);
  }

  /// A DTD may come after its documents, so the first search reads the archive a second time.
  Neighbour find_dtd(const std::string& from, const std::string& wanted) {
    const fs::path within = (fs::path(from.substr(1)).parent_path() / wanted).lexically_normal();
    if (wanted.empty() || fs::path(wanted).is_absolute() || *within.begin() == "..") return {};
    if (input_.regular && !std::exchange(searched_, true)) {
      const std::function<void(Member&)> pass_over = [](Member& /*member*/) {};
      Unpacker search(input_, helpers_, nullptr, pass_over);
      search.run(true);
      dtds_ = std::move(search.dtds_);
    }
    std::string path = normal('/' + within.native());
    for (int links = 0; links < kMostLinks && dtds_.links.contains(path); ++links) path = dtds_.links.at(path);
    const auto found = dtds_.files.find(path);
    if (found == dtds_.files.end()) {
      if (!input_.regular) missed_dtds_.insert(path);
      return {};
    }
    if (!found->second) {
      throw ReadError(
          fmt::format("its DTD {} is in the archive, where a DTD must end in .dtd, .ent or .mod and have at "
                      "most {} MiB. Unpack it, and name the folder",
                      quote(wanted), kLargestDtd >> 20));
    }
    return {found->second, {}};
  }

  void refuse_if_missed(const std::string& inner_path) const {
    if (missed_dtds_.empty() || !missed_dtds_.contains(normal(inner_path))) return;
    throw ReadError(
        fmt::format("the DTD {} comes after a document that needs it, and a pipe cannot be read twice. Name "
                    "the archive as a file, or give the DTD with --dtd",
                    quote(inner_path.substr(1))));
  }

  const Input& input_;
  unsigned helpers_;
  Meter* meter_;
  const std::function<void(Member&)>& visit_;
  FileSource* file_ = nullptr;
  Dtds dtds_;
  std::set<std::string> missed_dtds_;
  bool gathers_dtds_ = false;
  bool searched_ = false;
};

}  // namespace

void for_each_member(const Input& input, unsigned helpers, Meter* meter, const std::function<void(Member&)>& visit) {
  Unpacker(input, helpers, meter, visit).run(!input.regular);
}

bool is_packed(std::string_view start) {
  return compression_of(start) != Compression::none || is_zip(start) || is_tar(start);
}

bool starts_with_markup(std::string_view start) {
  const std::size_t first = start.find_first_not_of(std::string_view(" \t\r\n\xEF\xBB\xBF\xFE\xFF\0", 10));
  return (first != std::string_view::npos && start[first] == '<') || start.starts_with(kEbcdicDeclaration);
}

bool is_xml(std::string_view path, Lookahead& bytes) {
  if (name_of(path).starts_with('.')) return false;
  if (path.ends_with(".xml") || extension_of(path) == ".xml") return true;
  return !is_never_xml(path) && starts_with_markup(bytes.peek(4096));
}

}  // namespace statsreduce
