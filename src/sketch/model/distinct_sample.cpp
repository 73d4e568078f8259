#include "sketch/model/distinct_sample.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <set>

#include "outline/summary.hpp"

namespace statsreduce {
namespace {

// The entries of all fields together.
constexpr std::size_t kMostPlainEntries = 320 << 10;
constexpr std::size_t kMostKeyedEntries = 128 << 10;

constexpr std::size_t allowance_of(bool keyed) { return keyed ? kMostKeyedEntries : kMostPlainEntries; }
constexpr std::size_t most_fields(bool keyed) { return keyed ? kMostKeyedFields : kMostPaths; }

}  // namespace

void LeastHashes::merge(const LeastHashes& other) {
  entries.insert(entries.end(), other.entries.begin(), other.entries.end());
  threshold = std::min(threshold, other.threshold);
  values += other.values;
}

void LeastHashes::settle(std::size_t most) {
  const auto by_hash = [](const Entry& one, const Entry& other) { return one.hash < other.hash; };
  const auto added = std::is_sorted_until(entries.begin(), entries.end(), by_hash);
  boost::sort::pdqsort_branchless(added, entries.end(), by_hash);
  std::inplace_merge(entries.begin(), added, entries.end(), by_hash);
  std::size_t kept = 0;
  for (const Entry entry : entries) {
    if (entry.hash >= threshold) break;
    if (kept > 0 && entries[kept - 1].hash == entry.hash) {
      entries[kept - 1].count += entry.count;
      entries[kept - 1].style.add(entry.style);
    } else if (kept == most) {
      threshold = entry.hash;
    } else {
      entries[kept++] = entry;
    }
  }
  entries.resize(kept);
  if (kept < entries.capacity() / 4) entries.shrink_to_fit();
}

void DistinctSample::Field::settle(std::size_t most) {
  recent_.for_each([&](std::uint64_t hash, std::uint64_t count) { hashes_.entries.push_back({hash, count, {}}); });
  if (recent_.size() > 0) recent_ = {};
  hashes_.settle(most);
}

DistinctSample::Field* DistinctSample::field(FieldId id) {
  if (is_crowded_[id.keyed]) return nullptr;
  const auto [entry, added] = by_id_.try_emplace(id.hash);
  entry->second.keyed_ = id.keyed;
  if (added) is_crowded_[id.keyed] = ++fields_[id.keyed] > most_fields(id.keyed);
  return &entry->second;
}

void DistinctSample::note_new(Field& field, std::uint64_t hash, SpellingStyle style) {
  const bool keyed = field.keyed_;
  if (style != SpellingStyle()) field.hashes_.entries.push_back({hash, 0, style});
  if (++added_[keyed] > 2 * allowance_of(keyed)) {
    share_allowance(keyed);
  } else if (field.recent_.size() > most_[keyed] + most_[keyed] / 4) {
    field.settle(most_[keyed]);
  }
}

/// Fields with few values take what they need, and the others share the rest equally. What each needs never falls, so
/// neither does this limit ever rise.
void DistinctSample::share_allowance(bool keyed) {
  std::vector<LeastHashes*> fields;
  std::vector<std::size_t> needs;
  for (auto& [id, field] : by_id_) {
    if (field.keyed_ != keyed) continue;
    field.settle(most_[keyed]);
    fields.push_back(&field.hashes_);
    const bool has_all = field.hashes_.threshold == LeastHashes::kNoThreshold;
    needs.push_back(has_all ? field.hashes_.entries.size() : most_[keyed]);
  }
  std::ranges::sort(needs);
  std::size_t left = allowance_of(keyed);
  for (std::size_t i = 0; i < needs.size(); left -= needs[i++]) {
    const std::size_t equal_share = left / (needs.size() - i);
    if (needs[i] <= equal_share) continue;
    most_[keyed] = equal_share;
    for (LeastHashes* hashes : fields) hashes->settle(equal_share);
    break;
  }
  added_[keyed] = 0;
}

void DistinctSample::merge(DistinctSample&& other) {
  by_id_.merge(other.by_id_);
  for (const auto& [id, field] : other.by_id_) by_id_[id].hashes_.merge(field.hashes_);
  for (const bool keyed : {false, true}) is_crowded_[keyed] |= other.is_crowded_[keyed];
  settle();
}

void DistinctSample::settle() {
  for (const bool keyed : {false, true}) {
    const auto is_of_kind = [&](const auto& entry) { return entry.second.keyed_ == keyed; };
    fields_[keyed] = static_cast<std::size_t>(std::ranges::count_if(by_id_, is_of_kind));
    is_crowded_[keyed] |= fields_[keyed] > most_fields(keyed);
    if (is_crowded_[keyed]) std::erase_if(by_id_, is_of_kind);
    share_allowance(keyed);
  }
}

void DistinctSample::erase_keyed() {
  is_crowded_.keyed = true;
  settle();
}

std::optional<LeastHashes> DistinctSample::of(std::span<const FieldId> ids, std::uint64_t values) const {
  LeastHashes all;
  std::set<std::uint64_t> done;
  for (const FieldId id : ids) {
    if (!done.insert(id.hash).second) continue;
    if (const auto found = by_id_.find(id.hash); found != by_id_.end()) all.merge(found->second.hashes_);
  }
  if (all.values != values || all.entries.size() > values || all.threshold == 0) return std::nullopt;
  if (done.size() > 1) all.settle(SIZE_MAX);
  return all;
}

}  // namespace statsreduce
