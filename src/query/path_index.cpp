#include "query/path_index.hpp"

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

bool PathIndex::may_pass(const PathStep& step, PathId id) const {
  const Entry& entry = entries_[id];
  if (entry.is_pool()) return step.test != PathStep::text;
  return id == 0 ? step.test == PathStep::any_node : step.matches(entry.name);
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

std::vector<std::uint64_t> PathIndex::hashes_within_files(PathId id, bool grafted) const {
  if (id == 0) return {};
  std::vector<std::uint64_t> hashes = hashes_within_files(entries_[id].parent, grafted);
  // A graft marks its parent as having children in any order.
  if (hashes.empty() || (grafted && entries_[entries_[id].parent].node->any_succession)) hashes.push_back(0);
  for (std::uint64_t& hash : hashes) hash = hash_text(entries_[id].name, hash);
  return hashes;
}

FieldStats field_at(const PathIndex& index, const Place& place, bool& exact) {
  const PathNode& node = *index[place.path].node;
  if (place.text || node.branches > 0 || index[place.path].is_pool() || place.path == 0) exact = false;
  if (place.key.empty()) return node.field();
  FieldStats field = node.unkeyed;
  if (!node.keyed.contains(place.key)) field.merge(node.other_keys.count() > 0 ? node.other_keys : FieldStats{});
  if (field.count() > 0) exact = false;
  for (const auto& [name, part] : node.keyed) {
    if (!may_have_key(name, place.key)) continue;
    field.merge(part);
    exact = exact && name == place.key;
  }
  return field;
}

std::optional<std::vector<FieldId>> field_ids_at(const PathIndex& index, const Place& place, bool grafted) {
  const PathNode& node = *index[place.path].node;
  if (node.branches > 0 || place.path == 0 || index[place.path].is_pool()) return std::nullopt;
  if (node.other_keys.count() > 0 && !node.keyed.contains(place.key)) return std::nullopt;
  std::vector<FieldId> ids;
  for (const std::uint64_t hash : index.hashes_within_files(place.path, grafted)) {
    ids.push_back({hash, false});
    for (const auto& [name, part] : node.keyed) {
      if (may_have_key(name, place.key)) ids.push_back(FieldId{hash, false}.with_key(name));
    }
  }
  return ids;
}

}  // namespace statsreduce
