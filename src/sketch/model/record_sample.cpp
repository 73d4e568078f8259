#include "sketch/model/record_sample.hpp"

#include <boost/sort/spreadsort/integer_sort.hpp>
#include <cstring>
#include <tuple>
#include <unordered_set>

#include "base/invariant.hpp"
#include "base/memory.hpp"
#include "xml/limits.hpp"

namespace statsreduce {
namespace {

/// Any feature may hold this much context, and beyond it as much as its allowance.
constexpr std::uint64_t kFreeContext = 16 << 10;
constexpr std::uint32_t kDiscarded = UINT32_MAX;

// A damaged file can hold any number.
bool is_known(UnitKind kind) {
  return kind == UnitKind::record || kind == UnitKind::container || kind == UnitKind::text;
}
bool is_known(Feature::Kind kind) {
  return kind == Feature::uniform || kind == Feature::elements || kind == Feature::path || kind == Feature::numeric ||
         kind == Feature::value;
}

}  // namespace

void RecordSample::add(const KeptUnit& unit, std::string_view bytes, std::span<const Admission> admissions) {
  const auto index = static_cast<std::uint32_t>(units_.size());
  invariant(!admissions.empty(), "a unit is added only for some feature");
  held_ += bytes.size() + sizeof unit;
  if (unit.context != 0 && (units_.empty() || units_.back().context != unit.context))
    held_ += contexts_[unit.context].bytes.size();
  units_.emplace_back(KeptUnit{unit.shard, unit.offset, unit.context, static_cast<std::uint32_t>(bytes.size()),
                               unit.leading_rank, unit.kind, stored_.size()});
  // One allocation, which the system backs only as it is used, instead of copying at each doubling.
  if (stored_.size() + bytes.size() > std::max<std::size_t>(stored_.capacity(), 1 << 20))
    reserve_large(stored_, std::max(2 * stored_.size() + bytes.size(),
                                    std::min<std::uint64_t>(features_.size() * 5 / 2, 256 << 20)));
  stored_ += bytes;
  const std::uint32_t charge = features_.charge(bytes.size());
  for (const auto& [feature, priority] : admissions) {
    // Allowances only fall, so an old one merely trims too little.
    if (feature->kept.entries().size() < 16 || index % 16 == 0 || feature->allowance == 0)
      feature->allowance = features_.allowance(*feature);
    feature->kept.add({priority, charge, index}, feature->allowance);
  }
}

void RecordSample::tidy() {
  if (held_ < std::max<std::uint64_t>({2 * held_after_tidy_, features_.size() * 3 / 2, 1 << 16})) return;
  trim();
  compact();
}

void RecordSample::trim() {
  std::uint64_t context_bytes = 0;
  for (const auto& [id, context] : contexts_) context_bytes += context.bytes.size();
  features_.for_each([&](Feature& feature) {
    const std::uint64_t allowance = features_.allowance(feature);
    feature.kept.trim(allowance);
    if (context_bytes > std::max(allowance, kFreeContext)) limit_contexts(feature, std::max(allowance, kFreeContext));
  });
}

/// The same rule as for the units' own bytes, but a context is paid for once, by its unit of highest priority.
void RecordSample::limit_contexts(Feature& feature, std::uint64_t allowance) {
  std::unordered_map<std::uint64_t, double> highest;
  for (const auto& entry : feature.kept.entries()) {
    for (std::uint64_t id = units_[entry.item].context; id != 0; id = contexts_[id].parent) {
      double& priority = highest[id];
      if (priority >= entry.priority) break;
      priority = entry.priority;
    }
  }
  // A unit's contexts count for at most an eighth, or one in a deep nest could never be kept.
  std::map<double, std::uint64_t, std::greater<>> charges;
  for (const auto& [id, priority] : highest) charges[priority] += contexts_[id].bytes.size();
  std::uint64_t charged = 0;
  for (const auto& [priority, bytes] : charges) {
    charged += std::min(bytes, allowance / 8);
    if (charged > allowance) return feature.kept.raise(priority);
  }
}

void RecordSample::compact() {
  std::vector<std::uint32_t> new_index(units_.size(), kDiscarded);
  features_.for_each([&](const Feature& feature) {
    for (const auto& entry : feature.kept.entries()) new_index[entry.item] = 0;
  });
  std::unordered_set<std::uint64_t> used_contexts;
  std::uint32_t count = 0;
  std::size_t stored = 0;
  for (std::size_t old = 0; old < units_.size(); ++old) {
    if (new_index[old] == kDiscarded) continue;
    KeptUnit unit = units_[old];
    if (count == 0 || unit.context != units_[count - 1].context) {
      for (std::uint64_t id = unit.context; id != 0 && used_contexts.insert(id).second;) id = contexts_[id].parent;
    }
    std::memmove(stored_.data() + stored, stored_.data() + unit.stored_at, unit.length);
    unit.stored_at = std::exchange(stored, stored + unit.length);
    new_index[old] = count;
    units_[count++] = unit;
  }
  units_.resize(count);
  stored_.resize(stored);
  features_.for_each([&](Feature& feature) {
    for (auto& entry : feature.kept.entries()) entry.item = new_index[entry.item];
  });
  std::erase_if(contexts_, [&](const auto& entry) { return !used_contexts.contains(entry.first); });
  held_ = stored + count * sizeof(KeptUnit);
  for (const auto& [id, context] : contexts_) held_ += context.bytes.size();
  held_after_tidy_ = held_;
}

void RecordSample::sort_units() {
  const auto place = [](const KeptUnit& unit) { return std::pair(unit.shard, unit.offset); };
  if (std::ranges::is_sorted(units_, {}, place)) return;
  std::vector<std::tuple<std::uint64_t, std::uint64_t, std::uint32_t>> order;
  order.reserve(units_.size());
  for (const KeptUnit& unit : units_) order.emplace_back(unit.shard, unit.offset, order.size());
  // Each thread left its units in order, and a merge sort is quick on such runs.
  std::ranges::stable_sort(order);
  std::vector<std::uint32_t> new_index(units_.size());
  std::vector<KeptUnit> units;
  std::string stored;
  reserve_large(stored, stored_.size() + kScanPadding);
  units.reserve(units_.size());
  for (const auto& [shard, offset, old] : order) {
    new_index[old] = static_cast<std::uint32_t>(units.size());
    units.push_back(units_[old]);
    units.back().stored_at = stored.size();
    stored += bytes(units_[old]);
  }
  units_ = std::move(units);
  stored_ = std::move(stored.append(kScanPadding, '\0'));
  features_.for_each([&](Feature& feature) {
    for (auto& entry : feature.kept.entries()) entry.item = new_index[entry.item];
    const auto entries = feature.kept.entries();
    boost::sort::spreadsort::integer_sort(
        entries.begin(), entries.end(), [](const auto& entry, unsigned bits) { return entry.item >> bits; },
        [](const auto& one, const auto& other) { return one.item < other.item; });
  });
}

void RecordSample::settle() {
  features_.sweep();
  trim();
  compact();
  stored_.append(kScanPadding, '\0');
  sort_units();
}

void RecordSample::rewrite(const std::function<std::string(const KeptUnit&, std::string_view)>& new_bytes) {
  std::string stored;
  for (KeptUnit& unit : units_) {
    const std::string rewritten = new_bytes(unit, bytes(unit));
    unit.stored_at = stored.size();
    unit.length = static_cast<std::uint32_t>(rewritten.size());
    stored += rewritten;
  }
  stored_ = std::move(stored.append(kScanPadding, '\0'));
}

void RecordSample::shrink(std::uint64_t size) {
  if (size >= features_.size()) return;
  features_.shrink(size);
  features_.for_each([&](Feature& feature) {
    for (auto& entry : feature.kept.entries()) entry.charge = features_.charge(units_[entry.item].length);
    feature.kept.raise(0);
  });
}

void RecordSample::merge(RecordSample&& other) {
  shrink(other.features_.size());
  other.shrink(features_.size());
  invariant(features_.size() == other.features_.size(), "thresholds merge only at one size");
  features_.merge(std::move(other.features_), static_cast<std::uint32_t>(units_.size()));
  contexts_.merge(other.contexts_);
  for (KeptUnit unit : other.units_) {
    unit.stored_at += stored_.size();
    units_.push_back(unit);
  }
  stored_ += other.stored_;
  settle();
}

std::vector<double> RecordSample::probabilities(std::uint64_t seed) const {
  // A feature that discarded a unit gives it less than its draw, and one that kept it more; so those that kept it
  // suffice.
  std::vector<double> odds(units_.size());
  features_.for_each([&](const Feature& feature) {
    const double threshold = feature.kept.threshold();
    for (const auto& entry : feature.kept.entries()) {
      odds[entry.item] = std::max(odds[entry.item], threshold > 0 ? entry.priority / threshold : kInfinity);
    }
  });
  for (std::size_t i = 0; i < odds.size(); ++i) {
    invariant(odds[i] > 0, "each kept unit is kept by some feature");
    const double chance = odds[i] * to_unit_interval(unit_bits(seed, units_[i].shard, units_[i].offset));
    odds[i] = chance > 1 - 1e-12 ? 1 : chance;
  }
  return odds;
}

/// Checks what was loaded, so that no later code has to doubt it.
void RecordSample::restore() {
  bool sound = true;
  std::vector<bool> is_kept(units_.size());
  std::uint64_t stored = 0;
  for (KeptUnit& unit : units_) {
    unit.stored_at = std::exchange(stored, stored + unit.length);
    sound = sound && is_known(unit.kind) &&
            (unit.context == 0 ? unit.kind == UnitKind::record : contexts_.contains(unit.context));
  }
  features_.for_each([&](const Feature& feature) {
    sound = sound && is_known(feature.kind) && feature.kept.threshold() >= 0;
    for (const auto& entry : feature.kept.entries()) {
      sound = sound && entry.item < units_.size();
      if (sound) is_kept[entry.item] = true;
    }
  });
  sound = sound && std::ranges::find(is_kept, false) == is_kept.end();
  check_rooted(contexts_);
  if (!sound || (stored + kScanPadding != stored_.size() && !units_.empty()))
    throw ReadError("the record sample contradicts itself");
}

}  // namespace statsreduce
