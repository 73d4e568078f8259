#include "input/unpack.hpp"

#include <filesystem>
#include <map>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "input/archive.hpp"
#include "input/archive_contents.hpp"
#include "input/decompress.hpp"
#include "input/file_kinds.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLayers = 8;
constexpr int kMostLinks = 40;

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
      if (input_.callers != nullptr) {
        CallersSource bytes(*input_.callers, meter_);
        open(bytes, {});
        return;
      }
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
  bool open(ByteSource& source, const Layer& layer) {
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
    ArchiveContents contents;
    bool has_xml = false;
    while (const std::optional<Archive::Entry> entry = archive.next()) {
      refuse_if_missed(inner(entry->path));
      if (entry->kind == Archive::Entry::Kind::file) {
        const bool member_has_xml =
            open(archive, {inner(entry->path), layer.depth + 1, contents.is_hidden(entry->path)});
        contents.add_file(entry->path, member_has_xml);
        has_xml = has_xml || member_has_xml;
      } else if (entry->kind == Archive::Entry::Kind::folder) {
        contents.add_folder(entry->path);
      } else {
        contents.add_link(*entry);
        if (gathers_dtds_) dtds_.links[normal(inner(entry->path))] = normal(inner(entry->target));
      }
    }
    for (const std::string& path : contents.links_that_may_add_xml()) {
      MemorySource nothing("");
      Lookahead bytes(nothing);
      Member link{.inner_path = inner(path), .bytes = bytes, .kind = Member::Kind::hidden, .doubt = "only a link"};
      visit_(link);
    }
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
    if (member.kind == Member::Kind::other) member.doubt = foreign_format(bytes.peek(kLongestMagic));
    if (member.kind == Member::Kind::hidden && !name_of(path).starts_with('.') && is_named_as_data(path))
      member.doubt = "in a hidden folder";
    visit_(member);
    return member.kind == Member::Kind::xml;
  }

  [[nodiscard]] Member::Kind kind_of(const std::string& path, Lookahead& bytes, const Layer& layer) const {
    if (layer.hidden) return Member::Kind::hidden;
    if (layer.inner_path.empty() && !input_.in_folder) {
      if (bytes.peek(1).starts_with('<')) return Member::Kind::xml;
      if (bytes.peek(kLongestMagic).starts_with(kSketchMagic.substr(0, 4)))
        throw ReadError("it is a stored sketch, which is read only from a file of its own, uncompressed and whole");
      if (const std::string_view format = foreign_format(bytes.peek(kLongestMagic)); !format.empty())
        throw ReadError(fmt::format("it is {}, which cannot be read as XML. Unpack it first", format));
      return Member::Kind::xml;
    }
    if (is_xml(path, bytes)) return Member::Kind::xml;
    if (is_named_as_archive(path) || (!layer.decompressed && is_named_as_compressed(path)))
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
    if (input_.can_be_read_again() && !std::exchange(searched_, true)) {
      const std::function<void(Member&)> pass_over = [](Member& /*member*/) {};
      Unpacker search(input_, helpers_, nullptr, pass_over);
      search.run(true);
      dtds_ = std::move(search.dtds_);
    }
    std::string path = normal('/' + within.native());
    for (int links = 0; links < kMostLinks && dtds_.links.contains(path); ++links) path = dtds_.links.at(path);
    const auto found = dtds_.files.find(path);
    if (found == dtds_.files.end()) {
      if (!input_.can_be_read_again()) missed_dtds_.insert(path);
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
  Unpacker(input, helpers, meter, visit).run(!input.can_be_read_again());
}

}  // namespace statsreduce
