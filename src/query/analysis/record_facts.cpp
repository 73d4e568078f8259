#include "query/analysis/record_facts.hpp"

namespace statsreduce {
namespace {

constexpr std::string_view kKey = WithinRecords::kKeyName;

/// Nothing unless all their values are dates that start as `2024-06-24` does.
std::optional<std::vector<std::uint64_t>> time_fields(const SketchData& sketch, const PathIndex& index,
                                                      const Places& places) {
  std::vector<std::uint64_t> hashes;
  for (const Place& place : places) {
    const PathIndex::Entry& entry = index[place.path];
    if (entry.node->branches > 0 || entry.is_pool() || (place.text && sketch.has_remarks)) return std::nullopt;
    bool exact = true;
    if (const FieldStats field = field_at(index, place, exact); field.dates + field.missing < field.count())
      return std::nullopt;
    std::ranges::copy(index.hashes_within_files(place.path, !sketch.inclusions.empty()), std::back_inserter(hashes));
  }
  return hashes;
}

bool takes_first(const PathStep& step) {
  return !step.predicates.empty() && step.predicates[0].operation == Operation::number_literal &&
         step.predicates[0].number == 1;
}

/// `.` or `text()`.
bool is_own_text(const Expression& path) {
  if (path.is_bare_step(Axis::self)) return true;
  return path.goes_down() && path.steps.size() == 1 && path.steps[0].axis == Axis::child &&
         path.steps[0].test == PathStep::text;
}

/// `preceding-sibling::key[1]` or `preceding-sibling::*[1]`, from an element that always has a key just before it.
bool is_key_before(const Expression& path, const PathIndex& index, PathId from) {
  if (path.absolute || !path.arguments.empty() || path.steps.size() != 1) return false;
  const PathStep& step = path.steps[0];
  const bool is_first_before =
      step.axis == Axis::preceding_sibling && step.tests_name() && !step.uri && takes_first(step);
  const PathNode& parent = *index[index[from].parent].node;
  const auto is_after_key = [&](const auto& pair) { return pair.second != index[from].name || pair.first == kKey; };
  return is_first_before && step.matches(kKey) && !parent.any_succession &&
         std::ranges::all_of(parent.successions, is_after_key);
}

}  // namespace

std::optional<Range> time_gap(const SketchData& sketch, const PathIndex& index, const Places& later,
                              const Places& earlier) {
  const WithinRecords::TimeGaps& gaps = sketch.within_records.time_gaps;
  const auto ends = time_fields(sketch, index, later);
  const auto starts = time_fields(sketch, index, earlier);
  if (!gaps.is_known || !ends || !starts) return std::nullopt;
  NumberRange range;
  for (const auto& [fields, most] : gaps.most) {
    const auto is_among = [](std::uint64_t field, const auto& all) {
      return std::ranges::find(all, field) != all.end();
    };
    if (is_among(fields.first, *ends) && is_among(fields.second, *starts)) range.add(most);
    if (is_among(fields.first, *starts) && is_among(fields.second, *ends)) range.add(0 - most);
  }
  const bool may_be_one_time = std::ranges::find_first_of(*ends, *starts) != ends->end();
  if (may_be_one_time) range.add(0);
  if (range.count == 0) return std::nullopt;
  return Range{range.low, range.high};
}

std::string key_element_of(const Expression& condition, const PathIndex& index, PathId path) {
  const std::optional<Equality> equality = as_equality(condition);
  if (!equality || !equality->by_spelling || index[path].is_attribute() || index[path].is_pool() || path == 0)
    return "";
  const bool names_key =
      index[path].name == kKey ? is_own_text(*equality->path) : is_key_before(*equality->path, index, path);
  return names_key ? std::string(equality->literal) : "";
}

std::optional<WithinRecords::AfterKey> after_key(const SketchData& sketch, const PathIndex& index, const Place& place) {
  if (place.key_element.empty() || !sketch.within_records.knows_keys) return std::nullopt;
  const PathId parent = index[place.path].parent;
  const PathNode* const keys = index[parent].node->find(kKey);
  // A remark would part a key's text nodes.
  if (keys == nullptr || keys->branches > 0 || index[parent].node->containers > 0 || sketch.has_remarks)
    return std::nullopt;
  const std::vector<std::uint64_t> hashes = index.hashes_within_files(parent, !sketch.inclusions.empty());
  if (hashes.size() != 1) return std::nullopt;
  const auto of_parent = sketch.within_records.keys.find(hashes[0]);
  if (of_parent == sketch.within_records.keys.end()) return std::nullopt;
  const auto found = of_parent->second.by_text.find(place.key_element);
  if (found == of_parent->second.by_text.end()) return std::nullopt;
  return found->second;
}

bool selects_next_after_key(const SketchData& sketch, const PathIndex& index, const PathStep& step, const Place& key) {
  if (step.axis != Axis::following_sibling || !takes_first(step) || step.uri || key.text ||
      index[key.path].name != kKey)
    return false;
  const std::optional<WithinRecords::AfterKey> after = after_key(sketch, index, key);
  if (!after || !step.tests_name()) return false;
  if (step.test == PathStep::any_name) return step.prefix.empty();
  // `integer[1]` would pass over a value of another name.
  const std::uint64_t parent = index.hashes_within_files(index[key.path].parent, false)[0];
  return step.prefix.empty() && after->paths == std::set{hash_text(step.name, parent)};
}

}  // namespace statsreduce
