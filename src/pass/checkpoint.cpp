#include "pass/checkpoint.hpp"

#include <filesystem>
#include <set>

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/portable.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

bool overlap(const ReadRange& one, const ReadRange& other) {
  const auto end = [](const ReadRange& range) { return range.to.offset == 0 ? UINT64_MAX : range.to.offset; };
  const auto clash = [](const ReadRange& first, const ReadRange& next) {
    return first.to.offset != 0 && first.to.offset == next.from.offset && first.to != next.from;
  };
  return (one.from.offset < end(other) && other.from.offset < end(one)) || clash(one, other) || clash(other, one);
}

}  // namespace

Checkpoint::Checkpoint(std::string folder, const PartFormat& format, const PassSettings& settings,
                       std::uint64_t circumstances)
    : folder_(std::move(folder)), format_(format) {
  const std::string& dtd = settings.scan.read.dtd;
  const std::string job = to_portable(std::string(STATSREDUCE_VERSION), format.fingerprint, settings.scan.read.strict,
                                      dtd.empty() ? "" : read_file(dtd), settings.scan.renames, settings.site,
                                      settings.may_be_included, circumstances);
  prefix_ = fmt::format("{:016x}-", hash_text(job));
}

void Checkpoint::add_input(const Input& input) {
  if (input.regular) stamps_[input.canonical] = combine(combine(input.bytes, input.changed), input.depth);
}

/// Empty if an input is not one of the site's files.
std::vector<std::uint64_t> Checkpoint::stamps_of(const std::vector<ReadRange>& ranges) const {
  std::vector<std::uint64_t> stamps;
  for (const ReadRange& range : ranges) {
    const auto stamp = stamps_.find(range.input);
    if (stamp == stamps_.end()) return {};
    stamps.push_back(stamp->second);
  }
  return stamps;
}

void Checkpoint::store(const AnyResult& result, const std::vector<ReadRange>& ranges, const DtdFiles& dtd_files) const {
  const std::vector<std::uint64_t> stamps = stamps_of(ranges);
  if (stamps.empty()) return;
  const std::string contents = to_portable(ranges, stamps, dtd_files);
  const std::string path = fmt::format("{}/{}{:016x}", folder_, prefix_, hash_text(contents));
  // The list comes last: a part without one does not exist.
  OutputFile data(path + ".part");
  format_.write(result, data);
  data.commit();
  OutputFile list(path + ".list");
  list.write(contents);
  list.commit();
}

std::vector<StoredPart> Checkpoint::usable_parts() const {
  std::set<fs::path> lists;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == ".list" && entry.path().filename().native().starts_with(prefix_))
      lists.insert(entry);
  }
  std::vector<StoredPart> parts;
  std::multimap<std::string, ReadRange> taken;
  const auto is_taken = [&](const ReadRange& range) {
    const auto [first, last] = taken.equal_range(range.input);
    return std::any_of(first, last, [&](const auto& entry) { return overlap(entry.second, range); });
  };
  DtdFiles dtds_now;
  const auto is_unchanged = [&](const DtdFiles::value_type& dtd) {
    const auto [now, added] = dtds_now.try_emplace(dtd.first);
    if (added) now->second = fingerprint(read_dtd_file(dtd.first));
    return now->second == dtd.second;
  };
  for (const fs::path& list : lists) {
    const std::string contents = read_file(list);
    StoredPart part{fs::path(list).replace_extension(".part"), {}};
    if (list.stem() != fmt::format("{}{:016x}", prefix_, hash_text(contents)) || !format_.is_intact(part.path))
      continue;
    std::vector<std::uint64_t> stamps;
    DtdFiles dtd_files;
    PortableReader(contents).read_all(part.ranges, stamps, dtd_files);
    if (stamps != stamps_of(part.ranges) || std::ranges::any_of(part.ranges, is_taken) ||
        !std::ranges::all_of(dtd_files, is_unchanged))
      continue;
    for (const ReadRange& range : part.ranges) taken.emplace(range.input, range);
    parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace statsreduce
