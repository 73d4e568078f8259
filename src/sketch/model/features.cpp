#include "sketch/model/features.hpp"

#include "outline/summary.hpp"

namespace statsreduce {
namespace {

/// In 1024ths of `--size`, by `Feature::Kind`: uniform, elements, all paths, all numeric fields, all values, bytes.
/// Features keep mostly the same units, so a level takes far less than their sum.
using Parts = std::array<std::uint64_t, Feature::kKinds>;
constexpr ByLevel<Parts> kParts{.facts = {1024, 640, 256, 512, 384, 160},
                                .names = {416, 128, 64, 128, 96, 32},
                                .whole = {288, 144, 72, 216, 144, 0}};
constexpr Parts kPartsOfOneLevel{512, 256, 128, 384, 256, 0};

/// A value whose allowance is smaller than this part of all (512 bytes by default) would keep nothing, at a high cost.
constexpr std::uint64_t kMostValueFeatures = 16384;

/// The allowance of one of `counts[keyed]` features. Keyed fields can be thousands, so they only ever take half.
std::uint64_t portion(std::uint64_t bytes, const std::array<std::uint64_t, 2>& counts, bool keyed) {
  const auto [unkeyed_count, keyed_count] = counts;
  if (keyed || keyed_count > 0) bytes /= 2;
  return bytes / std::max<std::uint64_t>(keyed ? keyed_count : unkeyed_count, 1);
}

}  // namespace

Features::Features(std::uint64_t size) : size_(size) {
  off_.switch_off();
  recount();
}

Features Features::without_entries() const {
  Features bare(size_);
  bare.input_bytes_ = input_bytes_;
  bare.crowded_ = crowded_;
  bare.keys_crowded_ = keys_crowded_;
  bare.has_condensed_levels_ = has_condensed_levels_;
  bare.is_one_level_ = is_one_level_;
  bare.families_ = families_;
  for (const auto& [id, feature] : by_id_) {
    Feature& copy = bare.by_id_[id] = {feature.kind, feature.keyed, feature.family_id};
    for (const Level level : kLevels) copy.kept[level].raise(feature.kept[level].threshold());
  }
  bare.recount();
  return bare;
}

bool Features::is_sound() const {
  return std::ranges::all_of(by_id_, [](const auto& entry) {
    const Feature& feature = entry.second;
    const auto has_threshold = [&](Level level) { return feature.kept[level].threshold() >= 0; };
    return feature.kind < Feature::kKinds && std::ranges::all_of(kLevels, has_threshold);
  });
}

void Features::end_condensed_levels() {
  has_condensed_levels_ = false;
  for (auto& [id, feature] : by_id_) close_missing_levels(feature);
}

void Features::close_missing_levels(Feature& feature) const {
  if (feature.kind == Feature::bytes) feature.kept.whole.raise(kInfinity);
  if (has_condensed_levels_) return;
  for (const Level level : kCondensedLevels) feature.kept[level].raise(kInfinity);
}

Feature& Features::path(std::uint64_t path_hash) { return find_or_add(path_hash, Feature::path, false, 0); }

Feature& Features::numeric(FieldId field) { return find_or_add(field.numeric(), Feature::numeric, field.keyed, 0); }

Feature& Features::value(FieldId field, bool month, std::string_view value) {
  const Feature::Family* values = family(field, month);
  if (values == nullptr || values->overflowed) return off_;
  return find_or_add(hash_text(value, field.family(month)), Feature::value, field.keyed, field.family(month));
}

void Features::overflow(FieldId field, bool months) {
  if (Feature::Family* values = family(field, months)) values->overflowed = true;
}

void Features::add_field(FieldId field) {
  numeric(field);
  for (const bool months : {false, true}) family(field, months);
}

void Features::switch_off(FieldId field) {
  if (const auto found = by_id_.find(field.numeric()); found != by_id_.end()) found->second.switch_off();
  for (const bool months : {false, true}) {
    if (families_.contains(field.family(months))) overflow(field, months);
  }
}

Feature::Family* Features::family(FieldId field, bool months) {
  if (crowded(field.keyed)) return nullptr;
  const auto [entry, added] = families_.try_emplace(field.family(months), Feature::Family{field.keyed, months});
  if (added) ++fields_[field.keyed ? 1 : 0];
  keys_crowded_ |= fields_[1] > kMostKeyedFields;
  return &entry->second;
}

Feature& Features::find_or_add(std::uint64_t id, Feature::Kind kind, bool keyed, std::uint64_t family_id) {
  if (crowded(keyed)) return off_;
  const auto [entry, added] = by_id_.try_emplace(id, Feature{kind, keyed, family_id, {}});
  if (added) count(entry->second);
  return entry->second;
}

void Features::count(Feature& feature) {
  close_missing_levels(feature);
  if (feature.kind == Feature::path) crowded_ |= ++paths_ > kMostPaths;
  if (feature.kind == Feature::numeric) ++numerics_[feature.keyed ? 1 : 0];
  if (feature.kind == Feature::value) {
    Feature::Family& values = families_[feature.family_id];
    ++values.members;
    feature.family = &values;
  }
}

void Features::recount() {
  by_id_[kUniform].kind = Feature::uniform;
  by_id_[kElements].kind = Feature::elements;
  by_id_[kBytes].kind = Feature::bytes;
  paths_ = 0;
  numerics_ = fields_ = {};
  for (auto& [id, values] : families_) {
    values.members = 0;
    ++fields_[values.keyed ? 1 : 0];
  }
  for (auto& [id, feature] : by_id_) count(feature);
  keys_crowded_ |= fields_[1] > kMostKeyedFields;
}

bool Features::is_off(const Feature& feature) const {
  if (feature.kind == Feature::uniform || feature.kind == Feature::elements || feature.kind == Feature::bytes)
    return false;
  if (crowded(feature.keyed)) return true;
  if (feature.kind != Feature::value) return false;
  const Feature::Family& values = *feature.family;
  const std::size_t most = values.keyed ? kMostKeyedValues : most_values(paths_);
  return values.overflowed || values.members * fields_[values.keyed ? 1 : 0] > kMostValueFeatures ||
         values.members > (values.months ? kMostMonths : most);
}

std::uint64_t Features::allowance(Level level, const Feature& feature) const {
  if (is_off(feature) || !has_level(level)) return 0;
  // Once keys are crowded their counts are gone, and they must still count.
  const auto with_keys = [&](std::array<std::uint64_t, 2> counts) {
    if (keys_crowded_) ++counts[1];
    return counts;
  };
  const std::uint64_t part = (is_one_level_ ? kPartsOfOneLevel : kParts[level])[feature.kind];
  const auto of_kind = static_cast<std::uint64_t>(__uint128_t{size_} * part / 1024);
  switch (feature.kind) {
    case Feature::path: return of_kind / paths_;
    case Feature::numeric: return portion(of_kind, with_keys(numerics_), feature.keyed);
    case Feature::value: return portion(of_kind, with_keys(fields_), feature.keyed) / feature.family->members;
    default: return of_kind;
  }
}

double Features::threshold(Level level, std::uint64_t id, bool off) const {
  if (off) return kInfinity;
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? 0 : found->second.kept[level].threshold();
}

double Features::value_threshold(Level level, FieldId field, bool month, std::string_view value) const {
  const auto values = families_.find(field.family(month));
  const bool overflowed = values != families_.end() && values->second.overflowed;
  return threshold(level, hash_text(value, field.family(month)), overflowed || crowded(field.keyed));
}

void Features::merge(Features&& other, const ByLevel<std::uint32_t>& first_units) {
  shrink(other.size_);
  input_bytes_ += other.input_bytes_;
  crowded_ |= other.crowded_;
  keys_crowded_ |= other.keys_crowded_;
  has_condensed_levels_ &= other.has_condensed_levels_;
  other.for_each([&](Feature& feature) {
    for (const Level level : kLevels) {
      for (auto& entry : feature.kept[level].entries()) entry.item += first_units[level];
    }
  });
  by_id_.merge(other.by_id_);
  for (auto& [id, feature] : other.by_id_) {
    for (const Level level : kLevels) by_id_[id].kept[level].merge(std::move(feature.kept[level]));
  }
  families_.merge(other.families_);
  for (const auto& [id, values] : other.families_) families_[id].overflowed |= values.overflowed;
  recount();
}

void Features::sweep() {
  for (auto& [id, feature] : by_id_) {
    if (feature.kind == Feature::value && is_off(feature)) families_[feature.family_id].overflowed = true;
  }
  std::erase_if(by_id_, [&](const auto& entry) { return is_off(entry.second); });
  std::erase_if(families_, [&](const auto& entry) { return crowded(entry.second.keyed); });
  if (crowded_) keys_crowded_ = true;
  after_sweep_ = by_id_.size();
  recount();
}

}  // namespace statsreduce
