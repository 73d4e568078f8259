#include "outline/summary.hpp"

#include <tuple>
#include <vector>

#include "base/hash.hpp"
#include "scan/automaton.hpp"

namespace statsreduce {
namespace {

using PathRank = std::pair<std::size_t, std::uint64_t>;  // depth and hash

PathRank child_rank(const PathRank& parent, std::string_view name) {
  return {parent.first + 1, hash_text(name, parent.second)};
}

template <class Visit>
void for_each_path(PathNode& node, const PathRank& rank, const Visit& visit) {
  for (auto& [name, child] : node.children) {
    if (name == kPool) continue;
    const PathRank own = child_rank(rank, name);
    visit(child, own);
    for_each_path(child, own, visit);
  }
}

void add_to_pool(PathNode& pool, std::string_view name, const PathNode& node) {
  if (!name.starts_with('@')) pool.count += node.count;
  pool.records += node.records;
  pool.containers += node.containers;
  pool.beyond_context |= node.beyond_context;
  for (const auto& [child_name, child] : node.children) add_to_pool(pool, child_name, child);
}

void pool_paths_after(PathNode& node, const PathRank& rank, const PathRank& last) {
  for (auto child = node.children.begin(); child != node.children.end();) {
    const PathRank own = child_rank(rank, child->first);
    if (child->first != kPool && own > last) {
      add_to_pool(node.child(kPool), child->first, child->second);
      child = node.children.erase(child);
    } else {
      pool_paths_after((child++)->second, own, last);
    }
  }
}

/// Returns how many paths are left.
std::size_t limit_paths(PathNode& root) {
  std::vector<PathRank> ranks;
  for_each_path(root, {}, [&](PathNode&, const PathRank& rank) { ranks.push_back(rank); });
  if (ranks.size() <= kMostPaths) return ranks.size();
  const auto last = ranks.begin() + kMostPaths - 1;
  std::ranges::nth_element(ranks, last);
  pool_paths_after(root, {}, *last);
  return kMostPaths;
}

/// Each path may have an equal share of the keyed fields, so that one with endless keys cannot crowd out the others.
std::size_t keys_per_path(PathNode& root, std::size_t paths) {
  std::size_t keyed_paths = 1;
  for_each_path(root, {}, [&](PathNode& node, const PathRank&) { keyed_paths += node.keyed.empty() ? 0U : 1U; });
  return std::clamp<std::size_t>(4 * kMostKeyedFields / (paths < kMostPaths ? keyed_paths : kMostPaths), 1,
                                 kMostKeyedFields);
}

void limit_keys(PathNode& node, std::size_t most) {
  if (node.keyed.size() <= most) return;
  std::vector<std::string> names;
  for (const auto& [name, field] : node.keyed) names.push_back(name);
  std::ranges::sort(names, {}, keyed_rank);
  for (std::size_t i = most; i < names.size(); ++i) node.other_keys.merge(node.keyed.extract(names[i]).mapped());
}

/// What a thread sees of a container's children depends on where its piece begins and ends.
void assume_repeats_in_container(PathNode& node) {
  if (node.containers == 0) return;
  for (auto& [name, child] : node.children) child.repeats = !name.starts_with('@');
}

void limit_values(FieldStats& field, std::size_t most) {
  field.values.limit(most);
  field.months.limit(kMostMonths);
}

}  // namespace

std::string keyed_name(std::string_view key_attribute, std::string_view key) {
  return std::string(key_attribute.substr(1)).append("=").append(key);
}

bool may_have_key(std::string_view name, std::string_view wanted) {
  return wanted.empty() || name == wanted || !name.starts_with(wanted.substr(0, wanted.find('=') + 1));
}

PathNode& PathNode::child(std::string_view name) {
  const auto found = children.find(name);
  return found != children.end() ? found->second : children[std::string(name)];
}

const PathNode* PathNode::find(std::string_view name) const {
  const auto found = children.find(name);
  return found != children.end() ? &found->second : nullptr;
}

FieldStats PathNode::field() const {
  FieldStats all = unkeyed;
  all.merge(other_keys);
  for (const auto& [name, part] : keyed) all.merge(part);
  return all;
}

std::uint64_t PathNode::values() const {
  std::uint64_t all = unkeyed.count() + other_keys.count();
  for (const auto& [name, part] : keyed) all += part.count();
  return all;
}

std::uint64_t PathNode::longest_value(std::string_view key) const {
  std::uint64_t longest = std::max(unkeyed.longest, keyed.contains(key) ? 0 : other_keys.longest);
  for (const auto& [name, part] : keyed) {
    if (may_have_key(name, key)) longest = std::max(longest, part.longest);
  }
  return longest;
}

std::uint64_t PathNode::elements() const {
  std::uint64_t total = count;
  for (const auto& [name, node] : children) total += name.starts_with('@') ? 0 : node.elements();
  return total;
}

bool PathNode::may_repeat(const std::string& name) const {
  if (name.starts_with('@')) return false;
  if (const PathNode* child = find(name); child != nullptr && !child->repeats) return false;
  if (any_succession) return true;
  std::set<std::string_view> reached;
  std::vector<const std::string*> todo{&name};
  while (!todo.empty()) {
    const std::string& from = *todo.back();
    todo.pop_back();
    for (auto pair = successions.lower_bound({from, ""}); pair != successions.end() && pair->first == from; ++pair) {
      if (reached.insert(pair->second).second) todo.push_back(&pair->second);
    }
  }
  return reached.contains(name);
}

void PathNode::merge(PathNode&& other) {
  count += other.count;
  branches += other.branches;
  records += other.records;
  containers += other.containers;
  beyond_context |= other.beyond_context;
  repeats |= other.repeats;
  is_mixed |= other.is_mixed;
  may_be_mixed |= other.may_be_mixed;
  latest_place = std::max(latest_place, other.latest_place);
  most_in_record = std::max(most_in_record, other.most_in_record);
  any_succession |= other.any_succession;
  dropped |= other.dropped;
  longest_blank = std::max(longest_blank, other.longest_blank);
  successions.merge(other.successions);
  unkeyed.merge(other.unkeyed);
  other_keys.merge(other.other_keys);
  // `merge` moves what we lack, and leaves what we have too.
  keyed.merge(other.keyed);
  for (const auto& [name, part] : other.keyed) keyed[name].merge(part);
  children.merge(other.children);
  for (auto& [name, node] : other.children) children[name].merge(std::move(node));
}

void PathNode::prune() {
  const std::size_t paths = limit_paths(*this);
  const std::size_t keys = keys_per_path(*this, paths);
  for_each_path(*this, {}, [&](PathNode& node, const PathRank&) {
    node.any_succession |= node.successions.size() > kMostSuccessions;
    if (node.any_succession) node.successions.clear();
    assume_repeats_in_container(node);
    limit_keys(node, keys);
    limit_values(node.unkeyed, most_values(paths));
    limit_values(node.other_keys, 0);
    for (auto& [name, part] : node.keyed) limit_values(part, kMostKeyedValues);
  });
}

}  // namespace statsreduce
