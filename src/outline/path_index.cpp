#include "outline/path_index.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"

namespace statsreduce {

PathIndex::PathIndex(const PathNode& root) {
  add("", root, 0, 0);
  repeats_.assign(entries_.size(), -1);
}

void PathIndex::add(std::string_view name, const PathNode& node, PathId parent, std::uint32_t depth) {
  const PathId id = size();
  entries_.push_back({name, &node, parent, 0, depth});
  for (const auto& [child_name, child] : node.children) add(child_name, child, id, depth + 1);
  entries_[id].end = size();
}

std::string PathIndex::text(PathId id) const {
  return id == 0 ? "" : text(entries_[id].parent).append("/").append(entries_[id].name);
}

std::string PathIndex::query_text(PathId id, PathId from) const {
  const Entry& entry = entries_[id];
  if (id == from) return from == 0 ? "" : ".";
  const std::string step =
      (entry.is_attribute() ? "@" : "") + std::string(local_name(entry.name.substr(entry.is_attribute() ? 1 : 0)));
  return entry.parent == from && from != 0 ? step : query_text(entry.parent, from) + '/' + step;
}

bool PathIndex::may_repeat(PathId id, PathId ancestor) const {
  for (; id != ancestor; id = entries_[id].parent) {
    const Entry& entry = entries_[id];
    if (repeats_[id] < 0)
      repeats_[id] = entry.is_pool() || entries_[entry.parent].node->may_repeat(std::string(entry.name)) ? 1 : 0;
    if (repeats_[id] > 0) return true;
  }
  return false;
}

std::vector<std::uint64_t> PathIndex::hashes_within_files(PathId id, bool has_inclusions) const {
  if (id == 0) return {};
  std::vector<std::uint64_t> hashes = hashes_within_files(entries_[id].parent, has_inclusions);
  // An inclusion marks its parent as having children in any order.
  if (hashes.empty() || (has_inclusions && entries_[entries_[id].parent].node->any_succession)) hashes.push_back(0);
  for (std::uint64_t& hash : hashes) hash = hash_text(entries_[id].name, hash);
  return hashes;
}

}  // namespace statsreduce
