#include "schema/united_path.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "xml/names.hpp"

namespace statsreduce {
namespace {

/// For each name, those that have stood just before it.
using Predecessors = std::map<std::string_view, std::set<std::string_view>>;

/// How many names can come before this one, with itself. If a is always before b, then b has more.
std::size_t names_up_to(std::string_view name, const Predecessors& predecessors) {
  std::set<std::string_view> reached{name};
  std::vector<std::string_view> todo{name};
  while (!todo.empty()) {
    const auto found = predecessors.find(todo.back());
    todo.pop_back();
    if (found == predecessors.end()) continue;
    for (const std::string_view before : found->second) {
      if (reached.insert(before).second) todo.push_back(before);
    }
  }
  return reached.size();
}

std::size_t latest_place(const UnitedPath& attribute) {
  return std::ranges::max(attribute.nodes, {}, &PathNode::latest_place)->latest_place;
}

/// Where the data has no one order, the commoner child is first.
void sort_as_in_data(std::vector<UnitedPath>& children, const UnitedPath& parent) {
  Predecessors predecessors;
  for (const PathNode* node : parent.nodes) {
    for (const auto& [first, second] : node->successions) predecessors[second].insert(first);
  }
  std::map<std::string_view, std::tuple<bool, std::size_t, std::uint64_t>> ranks;
  for (const UnitedPath& child : children) {
    const std::size_t place = child.is_attribute() ? latest_place(child) : names_up_to(child.name, predecessors);
    ranks[child.name] = {!child.is_attribute(), place, UINT64_MAX - child.count()};
  }
  std::ranges::stable_sort(children, {}, [&](const UnitedPath& child) { return ranks.at(child.name); });
}

void mark_namesakes(std::vector<UnitedPath>& children) {
  std::map<std::string_view, std::size_t> attributes;
  std::map<std::string_view, std::size_t> elements;
  const auto namesakes = [&](const UnitedPath& child) -> std::size_t& {
    return (child.is_attribute() ? attributes : elements)[local_name(child.written_name())];
  };
  for (const UnitedPath& child : children) ++namesakes(child);
  for (UnitedPath& child : children) {
    child.shares_local_name = namesakes(child) > 1;
    child.has_element_namesake = child.is_attribute() && elements.contains(local_name(child.written_name()));
  }
}

}  // namespace

std::uint64_t UnitedPath::total(std::uint64_t PathNode::*count) const {
  std::uint64_t sum = 0;
  for (const PathNode* node : nodes) sum += node->*count;
  return sum;
}

bool UnitedPath::any(bool PathNode::*fact) const { return std::ranges::any_of(nodes, fact); }

FieldStats UnitedPath::field() const {
  FieldStats all;
  for (const PathNode* node : nodes) all.merge(node->field());
  return all;
}

std::vector<UnitedPath> UnitedPath::children() const {
  std::map<std::string_view, UnitedPath> by_name;
  for (const PathNode* parent : nodes) {
    for (const auto& [child_name, node] : parent->children) {
      if (is_namespace_declaration(child_name)) continue;
      UnitedPath& child = by_name[child_name];
      child.name = child_name;
      child.nodes.push_back(&node);
      child.may_repeat = child.may_repeat || parent->may_repeat(child_name);
    }
  }
  std::vector<UnitedPath> found;
  found.reserve(by_name.size());
  for (auto& [child_name, child] : by_name) found.push_back(std::move(child));
  mark_namesakes(found);
  sort_as_in_data(found, *this);
  return found;
}

}  // namespace statsreduce
