#include "query/analysis/distinct_count.hpp"

namespace statsreduce {

std::optional<LeastHashes> distinct_values_at(const SketchData& sketch, const PathIndex& index, const Places& places) {
  std::vector<FieldId> ids;
  std::set<std::pair<PathId, std::string_view>> fields;
  std::uint64_t values = 0;
  for (const Place& place : places) {
    bool is_by_key = !place.key.empty();
    const std::uint64_t of_key = is_by_key ? field_at(index, place, is_by_key).count() : 0;
    if (!fields.emplace(place.path, is_by_key ? std::string_view(place.key) : "").second) continue;
    values += is_by_key ? of_key : index[place.path].node->values();
    for (const std::uint64_t hash : index.hashes_within_files(place.path, !sketch.inclusions.empty()))
      ids.push_back(is_by_key ? FieldId{hash}.with_key(place.key) : FieldId{hash});
  }
  return sketch.distinct->of(ids, values);
}

Interval count_distinct(const LeastHashes& values, const GammaIntervals& intervals) {
  // Long values were hashed as they are written. Those of one style are different texts for certain.
  SpellingStyle common;
  bool are_literal = true;
  double of_one_style = 0;
  for (const LeastHashes::Entry& entry : values.entries) {
    are_literal = are_literal && entry.style.is_literal();
    SpellingStyle both = common;
    both.add(entry.style);
    if (!both.is_consistent()) continue;
    common = both;
    ++of_one_style;
  }
  const auto seen = static_cast<double>(values.entries.size());
  if (values.threshold == LeastHashes::kNoThreshold) {
    if (are_literal || seen <= 1) return Interval::exactly(seen);
    return interval_within(seen, {std::clamp(of_one_style, 1.0, seen - 1), seen}, {});
  }
  const double weight = 0x1p64 / static_cast<double>(values.threshold);
  const auto bounds_for = [&](double kept) {
    return intervals.bounds({0, {kept * weight, kept * Total::variance_of(1, weight), weight}, {}});
  };
  const Range possible{std::max(of_one_style, 1.0), static_cast<double>(values.values)};
  return interval_within(seen * weight, {bounds_for(of_one_style).low, bounds_for(seen).high}, possible);
}

}  // namespace statsreduce
