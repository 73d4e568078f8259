#include "sketch/model/record_sample.hpp"

#include <boost/sort/spreadsort/integer_sort.hpp>
#include <unordered_set>

#include "base/invariant.hpp"

namespace statsreduce {
namespace {

/// Any feature may hold this much context, and beyond it as much as its allowance.
constexpr std::uint64_t kFreeContext = 16 << 10;

}  // namespace

NameId RecordSample::name_id(std::string_view name) {
  if (!features_.has_level(Level::facts)) return 0;
  const std::uint32_t known = names_.size();
  const std::uint32_t id = names_.add(name);
  if (id == known) name_bytes_ += name.size();
  if (names_.size() > kMostNames || name_bytes_ > kMostNameBytes) features_.end_condensed_levels();
  return static_cast<NameId>(id);
}

void RecordSample::add(Level level, const KeptUnit& unit, std::string_view bytes,
                       std::span<const Admission> admissions) {
  invariant(!admissions.empty(), "a unit is added only for some feature");
  const std::span<const KeptUnit> before = kept_[level].units();
  const auto index = static_cast<std::uint32_t>(before.size());
  if (unit.context != 0 && (before.empty() || before.back().context != unit.context))
    context_bytes_[level] += contexts_[unit.context].bytes.size();
  kept_[level].add(unit, bytes, 5 * features_.size());
  const std::uint32_t charge = features_.charge(level, unit.cost);
  for (const auto& [feature, priority] : admissions) {
    Feature::Kept& kept = feature->kept[level];
    std::uint64_t& allowance = feature->allowance[level];
    // Allowances only fall, so an old one merely trims too little.
    if (kept.entries().size() < 16 || index % 64 == 0 || allowance == 0)
      allowance = features_.allowance(level, *feature);
    kept.add({priority, charge, index}, allowance);
  }
}

void RecordSample::tidy() {
  if (!has_copy()) copy_.clear();
  bool has_compacted = false;
  for (const Level level : kLevels) {
    const std::uint64_t before = held_after_tidy_[level];
    if (held(level) < std::max<std::uint64_t>({before + std::min(before * 2 / 5, features_.size() * 9 / 16),
                                               features_.size() * 3 / 4, 1 << 16}))
      continue;
    trim(level, features_.size() / 8);  // fewer can wait for the end
    compact(level);
    has_compacted = true;
  }
  if (has_compacted && all_context_bytes() > kFreeContext) forget_unused_contexts();
}

std::uint64_t RecordSample::all_context_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& [id, context] : contexts_) bytes += context.bytes.size();
  return bytes;
}

void RecordSample::trim(Level level, std::uint64_t free_context) {
  const std::uint64_t context_bytes = all_context_bytes();
  features_.for_each([&](Feature& feature) {
    const std::uint64_t allowance = features_.allowance(level, feature);
    feature.kept[level].trim(allowance);
    const std::uint64_t for_contexts = std::max(allowance, kFreeContext);
    if (context_bytes > std::max(for_contexts, free_context)) limit_contexts(level, feature, for_contexts);
  });
}

/// The same rule as for the units' own bytes, but a context is paid for once, by its unit of highest priority.
void RecordSample::limit_contexts(Level level, Feature& feature, std::uint64_t allowance) {
  const std::span<const KeptUnit> units = kept_[level].units();
  std::unordered_map<std::uint64_t, double> highest;
  for (const auto& entry : feature.kept[level].entries()) {
    for (std::uint64_t id = units[entry.item].context; id != 0; id = contexts_[id].parent) {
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
    if (charged > allowance) return feature.kept[level].raise(priority);
  }
}

void RecordSample::compact(Level level) {
  KeptUnits::NewPlaces places(kept_[level].units().size(), KeptUnits::kDiscarded);
  features_.for_each([&](const Feature& feature) {
    for (const auto& entry : feature.kept[level].entries()) places[entry.item] = 0;
  });
  kept_[level].compact(places);
  renumber(level, places);
  context_bytes_[level] = 0;
  held_after_tidy_[level] = held(level);
}

void RecordSample::renumber(Level level, const KeptUnits::NewPlaces& places) {
  features_.for_each([&](Feature& feature) {
    for (auto& entry : feature.kept[level].entries()) entry.item = places[entry.item];
  });
}

void RecordSample::forget_unused_contexts() {
  if (has_copy()) return;
  std::unordered_set<std::uint64_t> used;
  for (const Level level : kLevels) {
    std::uint64_t before = 0;
    for (const KeptUnit& unit : kept_[level].units()) {
      if (std::exchange(before, unit.context) == unit.context) continue;
      for (std::uint64_t id = unit.context; id != 0 && used.insert(id).second;) id = contexts_[id].parent;
    }
  }
  std::erase_if(contexts_, [&](const auto& entry) { return !used.contains(entry.first); });
}

void RecordSample::put_in_order() {
  for (const Level level : kLevels) {
    compact(level);
    kept_[level].release_spare();
    const KeptUnits::NewPlaces places = kept_[level].sort();
    if (places.empty()) continue;
    renumber(level, places);
    features_.for_each([&](Feature& feature) {
      const auto entries = feature.kept[level].entries();
      boost::sort::spreadsort::integer_sort(
          entries.begin(), entries.end(), [](const auto& entry, unsigned bits) { return entry.item >> bits; },
          [](const auto& one, const auto& other) { return one.item < other.item; });
    });
  }
}

void RecordSample::settle() {
  if (!has_copy()) copy_.clear();
  if (!features_.has_level(Level::facts)) {
    names_ = {};
    name_bytes_ = 0;
  }
  features_.sweep();
  for (const Level level : kLevels) trim(level, 0);
  put_in_order();
  forget_unused_contexts();
}

void RecordSample::rewrite(Level level,
                           const std::function<std::string(const KeptUnit&, std::string_view)>& new_bytes) {
  kept_[level].rewrite([&](KeptUnit& unit, std::string_view bytes) {
    std::string changed = new_bytes(unit, bytes);
    if (level == Level::whole) unit.cost = static_cast<std::uint32_t>(changed.size());
    return changed;
  });
  if (level != Level::whole) return;
  recharge(level);
  std::exchange(copy_, {}).for_each(
      [&](const KeptUnit& unit, std::string_view xml) { copy_.add(unit, new_bytes(unit, xml)); });
}

void RecordSample::recharge(Level level) {
  const std::span<const KeptUnit> units = kept_[level].units();
  features_.for_each([&](Feature& feature) {
    for (auto& entry : feature.kept[level].entries()) entry.charge = features_.charge(level, units[entry.item].cost);
    feature.kept[level].raise(0);
  });
}

void RecordSample::shrink(std::uint64_t size) {
  if (size >= features_.size()) return;
  features_.shrink(size);
  for (const Level level : kLevels) recharge(level);
}

/// Makes the other's rows use our numbers.
void RecordSample::adopt_names_of(RecordSample& other) {
  std::vector<NameId> ours(other.names_.size());
  bool are_alike = true;
  for (std::uint32_t theirs = 0; theirs < ours.size(); ++theirs) {
    ours[theirs] = name_id(other.names_[theirs]);
    are_alike = are_alike && ours[theirs] == theirs;
  }
  if (are_alike || !features_.has_level(Level::facts)) return;
  for (const Level level : kCondensedLevels) {
    const std::span<char> bytes = other.kept_[level].bytes_to_change();
    for (RowItems rows(other.kept_[level].bytes()); rows.left() > 0;) {
      char* const at = &bytes[bytes.size() - rows.left()];
      if (rows.is_at_name()) {
        put_name(ours[rows.name()], at);
      } else {
        rows.cell();
      }
    }
  }
}

void RecordSample::merge(RecordSample&& other) {
  shrink(other.features_.size());
  other.shrink(features_.size());
  invariant(features_.size() == other.features_.size(), "thresholds merge only at one size");
  ByLevel<std::uint32_t> first_units;
  for (const Level level : kLevels) first_units[level] = static_cast<std::uint32_t>(kept_[level].units().size());
  features_.merge(std::move(other.features_), first_units);
  adopt_names_of(other);
  contexts_.merge(other.contexts_);
  for (const Level level : kLevels) kept_[level].append(std::move(other.kept_[level]));
  copy_.merge(std::move(other.copy_));
  settle();
}

bool RecordSample::is_whole(Level level) const {
  if (level == Level::whole && has_copy()) return true;
  return features_.has_level(level) && features_.threshold(level, Features::kUniform) == 0;
}

}  // namespace statsreduce
