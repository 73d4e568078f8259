#include "profile/description.hpp"

#include <algorithm>

#include "profile/sampled_fields.hpp"
#include "profile/suggestions.hpp"
#include "query/analysis/distinct_count.hpp"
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

/// Describes the fields of some paths together.
class FieldDescriber {
 public:
  FieldDescriber(const SketchData& sketch, const PathIndex& index) : sketch_(sketch), index_(index) {}

  void describe(const FieldStats& all, const KeyedFields& keyed, std::span<const PathId> paths,
                PathDescription& path) const {
    path.field = describe_one(all, paths, "");
    for (const auto& [key, field] : keyed) path.keys.push_back({key, describe_one(field, paths, key)});
  }

 private:
  [[nodiscard]] FieldDescription describe_one(const FieldStats& field, std::span<const PathId> paths,
                                              const std::string& key) const {
    FieldDescription described = describe_field(field);
    if (!field.values.many) {
      described.distinct = Interval::exactly(static_cast<double>(field.values.counts.size()));
      return described;
    }
    std::vector<FieldId> ids;
    for (const PathId path : paths) {
      for (const std::uint64_t hash : index_.hashes_within_files(path, !sketch_.inclusions.empty()))
        ids.push_back(key.empty() ? FieldId{hash} : FieldId{hash}.with_key(key));
    }
    const std::optional<LeastHashes> values = sketch_.distinct->of(ids, field.count());
    if (values && !field.dropped) described.distinct = count_distinct(*values, intervals_);
    return described;
  }

  const SketchData& sketch_;
  const PathIndex& index_;
  GammaIntervals intervals_{Query().confidence};
};

std::vector<PathDescription> describe_children(const PathIndex& index, PathId parent, const FieldDescriber& fields) {
  std::vector<PathDescription> children;
  for (PathId id = parent + 1; id < index[parent].end; id = index[id].end) {
    const PathNode& node = *index[id].node;
    PathDescription& path = children.emplace_back();
    path.name = index[id].name;
    path.count = node.count;
    path.records = node.records;
    fields.describe(node.field(), node.keyed, std::array{id}, path);
    path.children = describe_children(index, id, fields);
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
  std::vector<PathId> paths;
  std::map<std::string_view, Fold> children;
};

/// `above` has the folds of the node's ancestors, by name.
void fold_into(Fold& fold, const PathIndex& index, PathId id, std::map<std::string_view, Fold*>& above) {
  const PathNode& node = *index[id].node;
  fold.paths.push_back(id);
  fold.count += node.count;
  fold.records += node.records;
  fold.nests = std::max(fold.nests, ++fold.open);
  fold.field.merge(node.field());
  for (const auto& [key, field] : node.keyed) fold.keyed[key].merge(field);
  for (PathId child = id + 1; child < index[id].end; child = index[child].end) {
    const std::string_view name = index[child].name;
    const auto [same, is_outermost] = above.try_emplace(name, nullptr);
    if (is_outermost) same->second = &fold.children[name];
    fold_into(*same->second, index, child, above);
    if (is_outermost) above.erase(same);
  }
  --fold.open;
}

void describe_fold(const Fold& fold, const FieldDescriber& fields, PathDescription& path) {
  path.count = fold.count;
  path.records = fold.records;
  path.nests = fold.nests;
  fields.describe(fold.field, fold.keyed, fold.paths, path);
  for (const auto& [name, child] : fold.children) {
    path.children.emplace_back().name = name;
    describe_fold(child, fields, path.children.back());
  }
  std::ranges::stable_sort(path.children, std::greater(),
                           [](const PathDescription& child) { return std::pair(child.is_attribute(), child.count); });
}

PathDescription describe_folded(const PathIndex& index, const FieldDescriber& fields) {
  Fold fold;
  std::map<std::string_view, Fold*> above;
  fold_into(fold, index, 0, above);
  PathDescription documents;
  describe_fold(fold, fields, documents);
  return documents;
}

/// To each path that is all of its fold.
void copy_commonest(const std::vector<PathDescription>& folds, std::vector<PathDescription>& paths) {
  for (const PathDescription& fold : folds) {
    const auto path = std::ranges::lower_bound(paths, fold.name, {}, &PathDescription::name);
    if (path == paths.end() || path->name != fold.name) continue;
    if (path->field.count == fold.field.count) path->field.commonest = fold.field.commonest;
    copy_commonest(fold.children, path->children);
  }
}

}  // namespace

Overview overview_of(const SketchData& sketch) {
  const Extent kept = sketch.extent();
  return {sketch.summary.elements(),
          sketch.input_bytes(),
          sketch.shards.size(),
          kept.whole,
          kept.units,
          kept.bytes,
          sketch.options,
          sketch.extent(Level::facts).units};
}

Description describe_sketch(const SketchData& sketch, const DescribeOptions& options) {
  const PathIndex index(sketch.summary);
  const FieldDescriber fields(sketch, index);
  PathDescription documents = describe_folded(index, fields);
  add_from_sample(documents, sketch, options);
  Description description{.overview = overview_of(sketch),
                          .record = index.text(main_record(index)),
                          .paths = describe_children(index, 0, fields),
                          .folded_paths = std::move(documents.children),
                          .left_out = sketch.left_out,
                          .notes = sketch.notes()};
  copy_commonest(description.folded_paths, description.paths);
  for (const std::uint64_t identity : sketch.shard_order()) {
    const Shard& shard = sketch.shards.at(identity);
    description.files.push_back({shard.name, shard.site, shard.bytes, shard.documents});
  }
  for (const Query& query : suggest_queries(index))
    description.suggestions.push_back({query.by.empty() ? query.base : query.base + " by " + query.by[0], query});
  return description;
}

}  // namespace statsreduce
