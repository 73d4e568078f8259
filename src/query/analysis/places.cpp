#include "query/analysis/places.hpp"

namespace statsreduce {
namespace {

bool is_once_per_unit(const PathIndex& index, PathId path) {
  for (; path != 0; path = index[path].parent) {
    const PathNode& node = *index[path].node;
    if (index[path].is_pool()) return false;
    if (node.records + node.containers == node.count) return true;
    if (index.may_repeat(path, index[path].parent)) return false;
  }
  return true;
}

}  // namespace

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

std::optional<std::vector<FieldId>> field_ids_at(const PathIndex& index, const Place& place, bool has_inclusions) {
  const PathNode& node = *index[place.path].node;
  if (node.branches > 0 || place.path == 0 || index[place.path].is_pool()) return std::nullopt;
  if (node.other_keys.count() > 0 && !node.keyed.contains(place.key)) return std::nullopt;
  std::vector<FieldId> ids;
  for (const std::uint64_t hash : index.hashes_within_files(place.path, has_inclusions)) {
    ids.push_back({hash, false});
    for (const auto& [name, part] : node.keyed) {
      if (may_have_key(name, place.key)) ids.push_back(FieldId{hash, false}.with_key(name));
    }
  }
  return ids;
}

double most_in_one_unit(const PathIndex& index, PathId path, const Outline& outline, bool is_of_sketch) {
  const PathIndex::Entry& entry = index[path];
  if (entry.is_pool()) return kInfinity;
  if (is_once_per_unit(index, path)) return 1;
  const PathNode& element = *index[entry.is_attribute() ? entry.parent : path].node;
  const std::uint64_t counted = is_of_sketch ? std::max(element.most_in_record, kUncountedElements) : UINT64_MAX;
  return static_cast<double>(std::min(counted, outline.most_elements));
}

bool may_pass(const PathIndex& index, const PathStep& step, PathId id) {
  const PathIndex::Entry& entry = index[id];
  if (entry.is_pool()) return step.test != PathStep::text;
  return id == 0 ? step.test == PathStep::any_node : step.matches(entry.name);
}

}  // namespace statsreduce
