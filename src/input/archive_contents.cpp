#include "input/archive_contents.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "input/file_kinds.hpp"

namespace statsreduce {

void ArchiveContents::add_file(const std::string& path, bool has_data) {
  const auto [file, added] = files_.try_emplace(path, has_data);
  if (!added && (has_data || file->second || (is_dtd_part(path) && !is_hidden(path)))) {
    throw ReadError(fmt::format(
        "it holds {} twice, as after an update, and only the later one should count. Unpack it, and name the folder",
        quote(path)));
  }
}

/// A packer stores the folder that it was given and all below, but none above. A folder at the top may well have been
/// found in `.`, for which zip stores nothing.
void ArchiveContents::add_folder(const std::string& path) {
  const std::string parent = path.substr(0, path.rfind('/', path.size() - 2) + 1);
  if (!parent.empty() && !folders_.contains(parent)) packed_folders_.insert(path);
  folders_.insert(path);
}

void ArchiveContents::add_link(const Archive::Entry& link) {
  if (link.path != link.target && !is_hidden(link.path) && !is_never_xml(link.path)) links_.push_back(link);
  if (link.kind == Archive::Entry::Kind::symbolic_link) symbolic_.insert(link.path);
}

bool ArchiveContents::is_hidden(std::string_view path) const {
  for (const std::string_view name : split(path, '/')) {
    if (name.front() != '.' || name == ".." || name == ".") continue;
    const auto leads_to_packed = [&] {
      for (auto end = static_cast<std::size_t>(name.end() - path.begin()); end < path.size();
           end = path.find('/', end + 1)) {
        if (packed_folders_.contains(path.substr(0, end + 1))) return true;
      }
      return false;
    };
    if (!leads_to_packed()) return true;
  }
  return false;
}

std::vector<std::string> ArchiveContents::links_that_may_add_xml() const {
  std::vector<std::string> doubtful;
  for (const Archive::Entry& link : links_) {
    const auto file = files_.find(link.target);
    const bool is_stored = file != files_.end();
    // A second name by a hard link is a second file. A symbolic one adds nothing to what was read under the first.
    const bool is_hard = link.kind == Archive::Entry::Kind::hard_link;
    const bool adds_nothing = is_hard ? is_stored && !file->second && !is_named_as_data(link.path)
                                      : is_stored || symbolic_.contains(link.target) || has_files_in(link.target);
    if (adds_nothing && !is_hidden(link.target)) continue;
    if (is_named_as_data(link.path) || (is_stored && file->second)) {
      throw ReadError(
          fmt::format("its member {} is only a link, to {}. Unpack it and name the folder, or pack it with "
                      "tar --dereference --hard-dereference",
                      quote(link.path), quote(link.target)));
    }
    doubtful.push_back(link.path);
  }
  return doubtful;
}

bool ArchiveContents::has_files_in(const std::string& folder) const {
  const std::string inside = folder.ends_with('/') ? folder : folder + '/';
  const auto next = files_.lower_bound(inside);
  return folder == "." || (next != files_.end() && next->first.starts_with(inside));
}

}  // namespace statsreduce
