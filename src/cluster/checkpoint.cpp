#include "cluster/checkpoint.hpp"

#include <filesystem>
#include <set>

#include "base/fail.hpp"
#include "base/portable.hpp"
#include "sketch/file.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

template <class... Values>
std::string portable(const Values&... values) {
  std::string bytes;
  PortableWriter writer([&](std::string_view part) { bytes += part; });
  (writer & ... & values);
  writer.finish();
  return bytes;
}

bool overlap(const Span& one, const Span& other) {
  const auto end = [](const Span& span) { return span.to.offset == 0 ? UINT64_MAX : span.to.offset; };
  const auto clash = [](const Span& first, const Span& next) {
    return first.to.offset != 0 && first.to.offset == next.from.offset && first.to != next.from;
  };
  return (one.from.offset < end(other) && other.from.offset < end(one)) || clash(one, other) || clash(other, one);
}

}  // namespace

std::atomic<std::uint64_t>& checkpoint_requests() {
  static std::atomic<std::uint64_t> requests = 0;
  return requests;
}

Checkpoint::Checkpoint(std::string folder, const SiteReading& reading, const Site& site, const SiteRoster& roster,
                       std::uint64_t circumstances)
    : folder_(std::move(folder)) {
  const std::string& dtd = reading.scan.read.dtd;
  const std::string job = portable(std::string(STATSREDUCE_VERSION), kFormatVersion, StoredOptions{reading.sketch},
                                   reading.scan.read.strict, dtd.empty() ? "" : read_file(dtd), site.renames,
                                   reading.site, reading.may_be_included, circumstances);
  prefix_ = fmt::format("{:016x}-", hash_text(job));
  for (const ListedInput& listed : roster.inputs) {
    const Input& input = listed.input;
    if (input.regular) stamps_[input.canonical] = combine(combine(input.bytes, input.changed), input.depth);
  }
}

/// Empty if an input is not one of the site's files.
std::vector<std::uint64_t> Checkpoint::stamps_of(const std::vector<Span>& spans) const {
  std::vector<std::uint64_t> stamps;
  for (const Span& span : spans) {
    const auto stamp = stamps_.find(span.input);
    if (stamp == stamps_.end()) return {};
    stamps.push_back(stamp->second);
  }
  return stamps;
}

void Checkpoint::store(const Partial& result, const std::vector<Span>& spans) const {
  const std::vector<std::uint64_t> stamps = stamps_of(spans);
  if (stamps.empty()) return;
  const std::string contents = portable(spans, stamps, result.dtd_files);
  const std::string path = fmt::format("{}/{}{:016x}", folder_, prefix_, hash_text(contents));
  // The list comes last: a part without one does not exist.
  OutputFile data(path + ".part");
  write_sketch(result.sketch, data);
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
  std::multimap<std::string, Span> taken;
  const auto is_taken = [&](const Span& span) {
    const auto [first, last] = taken.equal_range(span.input);
    return std::any_of(first, last, [&](const auto& entry) { return overlap(entry.second, span); });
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
    if (list.stem() != fmt::format("{}{:016x}", prefix_, hash_text(contents)) || !is_intact_sketch(part.path)) continue;
    std::vector<std::uint64_t> stamps;
    DtdFiles dtd_files;
    PortableReader(contents).read_all(part.spans, stamps, dtd_files);
    if (stamps != stamps_of(part.spans) || std::ranges::any_of(part.spans, is_taken) ||
        !std::ranges::all_of(dtd_files, is_unchanged))
      continue;
    for (const Span& span : part.spans) taken.emplace(span.input, span);
    parts.push_back(std::move(part));
  }
  return parts;
}

SketchData Checkpoint::load(const StoredPart& part) { return read_sketch(part.path, Stored::part); }

std::vector<Share> work_left(const SiteRoster& site, const std::vector<StoredPart>& parts,
                             std::map<std::size_t, std::vector<Cut>>& cuts) {
  std::map<std::string_view, std::map<std::uint64_t, const Span*>> done;
  for (const StoredPart& part : parts) {
    for (const Span& span : part.spans) done[span.input][span.from.offset] = &span;
  }
  std::vector<Share> work;
  for (Share rest : all_work(site)) {
    bool ended = false;
    if (const auto spans = done.find(site.inputs[rest.input].input.canonical); spans != done.end()) {
      for (const auto& [offset, span] : spans->second) {
        if (offset > rest.begin) work.push_back({rest.input, rest.begin, offset});
        if (offset > rest.begin) cuts[rest.input].push_back(span->from);
        ended = span->to.offset == 0;
        if (!ended) cuts[rest.input].push_back(span->to);
        rest.begin = span->to.offset;
      }
    }
    if (!ended) work.push_back(rest);
  }
  return work;
}

}  // namespace statsreduce
