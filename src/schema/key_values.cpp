#include "schema/key_values.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "schema/record_schema.hpp"

namespace statsreduce {
namespace {

/// A path's values, by what the summary knows of their keys.
struct KeyedValues {
  std::set<std::string> key_attributes;
  std::map<std::string, FieldStats> by_key;
  std::uint64_t keyed = 0;  ///< Also those for whose keys there was no room.
  /// Values that a key finds may be among these: its attribute came later, or one base had no room for it.
  FieldStats unplaced;
  std::uint64_t unkeyed = 0;

  explicit KeyedValues(const UnitedPath& path) {
    for (const PathNode* node : path.nodes) {
      for (const auto& [name, field] : node->keyed) {
        const std::size_t equals = name.find('=');
        key_attributes.insert('@' + name.substr(0, equals));
        by_key[name.substr(equals + 1)].merge(field);
        keyed += field.count();
      }
      keyed += node->other_keys.count();
      unkeyed += node->unkeyed.count();
      unplaced.merge(node->unkeyed);
      if (path.nodes.size() > 1) unplaced.merge(node->other_keys);
    }
  }
};

bool has_keyed_values(const UnitedPath& path) {
  return std::ranges::any_of(path.nodes, [](const PathNode* node) { return !node->keyed.empty(); });
}

/// `<field name="age">` names a field and `<city name="Oslo">` a thing. Fields come several to a parent, and come again
/// in the next.
bool names_fields(const UnitedPath& element, const KeyedValues& values, std::uint64_t parents) {
  return element.may_repeat && (parents == 1 || 2 * values.keyed >= 3 * values.by_key.size());
}

std::vector<KeyValues::Key> commonest_keys(const KeyedValues& values) {
  std::vector<KeyValues::Key> keys;
  for (const auto& [text, field] : values.by_key) {
    if (text.empty()) continue;  // it could name no column
    keys.push_back({text, field});
    keys.back().values.type = join(field.type, values.unplaced.type);
  }
  std::ranges::stable_sort(keys, std::greater(), [](const KeyValues::Key& key) { return key.values.count(); });
  keys.resize(std::min(keys.size(), kMostKeyColumns));
  return keys;
}

bool has_other_keys(const KeyValues& found) {
  // The key attribute's own values also count the children whose value is blank.
  const FieldStats all_keys = found.key.field();
  std::uint64_t with_columns = 0;
  for (const KeyValues::Key& key : found.commonest) {
    const auto listed = all_keys.values.counts.find(key.text);
    with_columns += listed != all_keys.values.counts.end() ? listed->second : key.values.count();
  }
  return with_columns < found.key.count();
}

}  // namespace

std::optional<KeyValues> key_values_of(const UnitedPath& element, std::span<const UnitedPath> children,
                                       std::uint64_t parents) {
  const auto attribute = std::ranges::find_if(
      children, [](const UnitedPath& child) { return child.is_attribute() && has_keyed_values(child); });
  const bool is_in_text = attribute == children.end();
  if (is_in_text && element.total(&PathNode::branches) > 0) return std::nullopt;
  const KeyedValues values(is_in_text ? element : *attribute);
  if (values.key_attributes.size() != 1 || values.unkeyed > values.keyed) return std::nullopt;
  const auto key = std::ranges::find(children, *values.key_attributes.begin(), &UnitedPath::name);
  if (key == children.end() || key->count() < element.count()) return std::nullopt;
  if (is_in_text && ascii_lower(key->name) == "@name" && !names_fields(element, values, parents)) return std::nullopt;

  KeyValues found{.key = *key, .commonest = commonest_keys(values)};
  if (!is_in_text) found.value = *attribute;
  found.has_other_keys = has_other_keys(found);
  return found;
}

}  // namespace statsreduce
