#include "query/description.hpp"

#include <algorithm>

#include "query/path_index.hpp"

namespace statsreduce {
namespace {

/// A folded path while it is gathered: its address must not change.
struct Fold {
  FoldedPath path;
  std::map<std::string_view, Fold> children;
  std::uint32_t open = 0;
};

void fold_into(Fold& fold, const PathNode& node, std::map<std::string_view, Fold*>& above) {
  fold.path.count += node.count;
  fold.path.records += node.records;
  fold.path.nests = std::max(fold.path.nests, ++fold.open);
  fold.path.field.merge(node.field());
  for (const auto& [key, field] : node.keyed) fold.path.keyed[key].merge(field);
  for (const auto& [name, child] : node.children) {
    const auto [same, first] = above.try_emplace(name, nullptr);
    if (first) same->second = &fold.children[name];
    fold_into(*same->second, child, above);
    if (first) above.erase(same);
  }
  --fold.open;
}

FoldedPath finish(Fold&& fold, std::string_view name) {
  fold.path.name = name;
  for (auto& [child_name, child] : fold.children) fold.path.children.push_back(finish(std::move(child), child_name));
  std::ranges::stable_sort(fold.path.children, std::greater(),
                           [](const FoldedPath& path) { return std::pair(path.name.starts_with('@'), path.count); });
  return std::move(fold.path);
}

}  // namespace

FieldOverview::FieldOverview(const FieldStats& field)
    : commonest(field.values.counts.begin(), field.values.counts.end()),
      months(field.months.counts.begin(), field.months.counts.end()) {
  std::ranges::stable_sort(commonest, std::greater(), &std::pair<std::string, std::uint64_t>::second);
  const std::uint64_t present = field.count() - field.missing;
  const std::uint64_t numbers = field.numbers.count + field.comma_numbers.count;
  kind = "mixed";
  if (field.numbers.count == present) kind = "number";
  if (field.dates == present) kind = "date";
  if (field.texts + field.comma_numbers.count == present && (field.texts > 0 || numbers > 0)) kind = "text";
  if (present == 0) kind = "empty";
  if (field.dropped) kind = "dropped";
  if (field.numbers.count > field.dates) {
    low = field.least().text();
    high = field.greatest().text();
  } else {
    low = field.times.first();
    high = field.times.last();
  }
}

FoldedPath fold_summary(const PathNode& root) {
  Fold fold;
  std::map<std::string_view, Fold*> above;
  fold_into(fold, root, above);
  return finish(std::move(fold), "");
}

std::vector<const std::string*> commonest_keys(const FoldedPath& path, std::size_t most) {
  std::vector<const std::string*> keys;
  for (const auto& [key, field] : path.keyed) {
    if (field.count() > 1 || path.keyed.size() <= most) keys.push_back(&key);
  }
  std::ranges::stable_sort(keys, std::greater(), [&](const std::string* key) { return path.keyed.at(*key).count(); });
  keys.resize(std::min(most, keys.size()));
  return keys;
}

std::vector<std::pair<std::string, std::uint64_t>> record_paths(const PathNode& root) {
  const PathIndex index(root);
  std::vector<std::pair<std::string, std::uint64_t>> paths;
  for (PathId id = 1; id < index.size(); ++id) {
    if (index[id].node->records > 0) paths.emplace_back(index.text(id), index[id].node->records);
  }
  std::ranges::stable_sort(paths, std::greater(), &std::pair<std::string, std::uint64_t>::second);
  return paths;
}

}  // namespace statsreduce
