#include "profile/description.hpp"

#include <algorithm>

#include "profile/histograms.hpp"
#include "profile/suggestions.hpp"
#include "schema/record_schema.hpp"

namespace statsreduce {
namespace {

using KeyedFields = std::map<std::string, FieldStats, std::less<>>;

FieldDescription::Kind kind_of(const FieldStats& field) {
  using enum FieldDescription::Kind;
  const std::uint64_t present = field.count() - field.missing;
  if (field.dropped) return dropped;
  if (present == 0) return empty;
  if (field.texts + field.comma_numbers.count == present) return text;
  if (field.dates == present) return date;
  return field.numbers.count == present ? number : mixed;
}

std::vector<FieldDescription::ValueCount> listed(const ValueCounts& values) {
  std::vector<FieldDescription::ValueCount> list;
  list.reserve(values.counts.size());
  for (const auto& [value, count] : values.counts) list.push_back({value, count});
  return list;
}

FieldDescription describe_field(const FieldStats& field) {
  FieldDescription described{.kind = kind_of(field),
                             .count = field.count(),
                             .numbers = field.numbers.count,
                             .comma_numbers = field.comma_numbers.count,
                             .dates = field.dates,
                             .texts = field.texts,
                             .missing = field.missing,
                             .longest = field.longest,
                             .date_range = {field.times.first(), field.times.last()},
                             .range_is_approximate = field.rounded_integers || field.times_by_text,
                             .example = field.text_example.empty() ? field.comma_example : field.text_example,
                             .has_many_values = field.values.many,
                             .values = listed(field.values),
                             .months = listed(field.months)};
  std::ranges::stable_sort(described.values, std::greater(), &FieldDescription::ValueCount::count);
  if (field.numbers.count > 0) {
    described.number_range = {field.least().text(), field.greatest().text()};
    described.histogram = {field.numbers.low, field.numbers.high};
  }
  return described;
}

std::vector<PathDescription::Keyed> describe_keys(const KeyedFields& keyed) {
  std::vector<PathDescription::Keyed> keys;
  keys.reserve(keyed.size());
  for (const auto& [key, field] : keyed) keys.push_back({key, describe_field(field)});
  return keys;
}

std::vector<PathDescription> describe_children(const PathNode& parent) {
  std::vector<PathDescription> children;
  children.reserve(parent.children.size());
  for (const auto& [name, node] : parent.children) {
    PathDescription& path = children.emplace_back();
    path.name = name;
    path.count = node.count;
    path.records = node.records;
    path.field = describe_field(node.field());
    path.keys = describe_keys(node.keyed);
    path.children = describe_children(node);
  }
  return children;
}

/// A folded path while it is gathered: its address must not change.
struct Fold {
  std::uint64_t count = 0;
  std::uint64_t records = 0;
  std::uint32_t open = 0;  ///< How many of its name we are inside.
  std::uint32_t nests = 1;
  FieldStats field;
  KeyedFields keyed;
  std::map<std::string_view, Fold> children;
};

/// `above` has the folds of the node's ancestors, by name.
void fold_into(Fold& fold, const PathNode& node, std::map<std::string_view, Fold*>& above) {
  fold.count += node.count;
  fold.records += node.records;
  fold.nests = std::max(fold.nests, ++fold.open);
  fold.field.merge(node.field());
  for (const auto& [key, field] : node.keyed) fold.keyed[key].merge(field);
  for (const auto& [name, child] : node.children) {
    const auto [same, is_outermost] = above.try_emplace(name, nullptr);
    if (is_outermost) same->second = &fold.children[name];
    fold_into(*same->second, child, above);
    if (is_outermost) above.erase(same);
  }
  --fold.open;
}

void describe_fold(const Fold& fold, PathDescription& path) {
  path.count = fold.count;
  path.records = fold.records;
  path.nests = fold.nests;
  path.field = describe_field(fold.field);
  path.keys = describe_keys(fold.keyed);
  for (const auto& [name, child] : fold.children) {
    path.children.emplace_back().name = name;
    describe_fold(child, path.children.back());
  }
  std::ranges::stable_sort(path.children, std::greater(),
                           [](const PathDescription& child) { return std::pair(child.is_attribute(), child.count); });
}

std::vector<PathDescription> describe_folded(const SketchData& sketch, bool with_histograms) {
  Fold fold;
  std::map<std::string_view, Fold*> above;
  fold_into(fold, sketch.summary, above);
  PathDescription documents;
  describe_fold(fold, documents);
  if (with_histograms) add_histograms(documents, sketch);
  return std::move(documents.children);
}

}  // namespace

Overview overview_of(const SketchData& sketch) {
  const Stratum::Extent kept = sketch.extent();
  return {sketch.summary.elements(),
          sketch.input_bytes(),
          sketch.shards.size(),
          kept.whole,
          kept.units,
          kept.bytes,
          sketch.options};
}

Description describe_sketch(const SketchData& sketch, const DescribeOptions& options) {
  const PathIndex index(sketch.summary);
  Description description{.overview = overview_of(sketch),
                          .record = index.text(main_record(index)),
                          .paths = describe_children(sketch.summary),
                          .folded_paths = describe_folded(sketch, options.histograms),
                          .left_out = sketch.left_out,
                          .notes = sketch.notes()};
  for (const std::uint64_t identity : sketch.shard_order()) {
    const Shard& shard = sketch.shards.at(identity);
    description.files.push_back({shard.name, shard.site, shard.bytes, shard.documents});
  }
  for (const Query& query : suggest_queries(index))
    description.suggestions.push_back({query.by.empty() ? query.base : query.base + " by " + query.by[0], query});
  return description;
}

}  // namespace statsreduce
