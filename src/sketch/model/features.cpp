#include "sketch/model/features.hpp"

#include "outline/summary.hpp"

namespace statsreduce {
namespace {

constexpr std::uint64_t kLeastCharge = 64;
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
  off_.kept.raise(kInfinity);
  recount();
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
  if (const auto found = by_id_.find(field.numeric()); found != by_id_.end()) found->second.kept.raise(kInfinity);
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
  if (feature.kind == Feature::path) crowded_ |= ++paths_ > kMostPaths;
  if (feature.kind == Feature::numeric) ++numerics_[feature.keyed ? 1 : 0];
  if (feature.kind == Feature::value) {
    Feature::Family& values = families_[feature.family_id];
    ++values.members;
    feature.family = &values;
  }
}

void Features::recount() {
  by_id_[kUniformId].kind = Feature::uniform;
  by_id_[kElementsId].kind = Feature::elements;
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
  if (feature.kind == Feature::uniform || feature.kind == Feature::elements) return false;
  if (crowded(feature.keyed)) return true;
  if (feature.kind != Feature::value) return false;
  const Feature::Family& values = *feature.family;
  const std::size_t most = values.keyed ? kMostKeyedValues : most_values(paths_);
  return values.overflowed || values.members * fields_[values.keyed ? 1 : 0] > kMostValueFeatures ||
         values.members > (values.months ? kMostMonths : most);
}

std::uint64_t Features::allowance(const Feature& feature) const {
  if (is_off(feature)) return 0;
  // Once keys are crowded their counts are gone, and they must still count.
  const auto with_keys = [&](std::array<std::uint64_t, 2> counts) {
    if (keys_crowded_) ++counts[1];
    return counts;
  };
  switch (feature.kind) {
    case Feature::uniform: return input_bytes_ <= size_ ? UINT64_MAX : size_ / 2;
    case Feature::elements: return size_ / 4;
    case Feature::path: return size_ / 8 / paths_;
    case Feature::numeric: return portion(size_ / 8 * 3, with_keys(numerics_), feature.keyed);
    case Feature::value: return portion(size_ / 4, with_keys(fields_), feature.keyed) / feature.family->members;
  }
  return 0;
}

std::uint32_t Features::charge(std::uint64_t bytes) const {
  return static_cast<std::uint32_t>(
      std::min<std::uint64_t>({std::max(bytes, kLeastCharge), size_ / 16 + 1, UINT32_MAX}));
}

double Features::threshold(std::uint64_t id, bool off) const {
  if (off) return kInfinity;
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? 0 : found->second.kept.threshold();
}

double Features::value_threshold(FieldId field, bool month, std::string_view value) const {
  const auto values = families_.find(field.family(month));
  const bool overflowed = values != families_.end() && values->second.overflowed;
  return threshold(hash_text(value, field.family(month)), overflowed || crowded(field.keyed));
}

void Features::merge(Features&& other, std::uint32_t first_unit) {
  shrink(other.size_);
  input_bytes_ += other.input_bytes_;
  crowded_ |= other.crowded_;
  keys_crowded_ |= other.keys_crowded_;
  other.for_each([&](Feature& feature) {
    for (auto& entry : feature.kept.entries()) entry.item += first_unit;
  });
  by_id_.merge(other.by_id_);
  for (auto& [id, feature] : other.by_id_) by_id_[id].kept.merge(std::move(feature.kept));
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
