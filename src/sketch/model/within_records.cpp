#include "sketch/model/within_records.hpp"

namespace statsreduce {

void WithinRecords::TimeGaps::merge(const TimeGaps& other) {
  fields.insert(other.fields.begin(), other.fields.end());
  for (const auto& [pair, seconds] : other.most) {
    double& ours = most.try_emplace(pair, seconds).first->second;
    ours = std::max(ours, seconds);
  }
  if (!is_known || !other.is_known || fields.size() > kMostFields) *this = {.is_known = false};
}

void WithinRecords::AfterKey::add_path(std::uint64_t path) {
  paths.insert(path);
  if (paths.size() > 2) paths.erase(std::prev(paths.end()));
}

void WithinRecords::merge(const WithinRecords& other) {
  time_gaps.merge(other.time_gaps);
  for (const auto& [parent, theirs] : other.keys) {
    Keys& ours = keys[parent];
    for (const auto& [text, after] : theirs.by_text) {
      AfterKey& all = ours.by_text[text];
      all.numbers.merge(after.numbers);
      all.has_others |= after.has_others;
      all.repeats |= after.repeats;
      for (const std::uint64_t path : after.paths) all.add_path(path);
    }
    if (!ours.is_known || !theirs.is_known || ours.by_text.size() > Keys::kMost) ours = {.is_known = false};
  }
  knows_keys = knows_keys && other.knows_keys && keys.size() <= kMostParents;
  if (!knows_keys) keys.clear();
}

}  // namespace statsreduce
