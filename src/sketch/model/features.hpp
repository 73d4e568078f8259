#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <unordered_map>

#include "base/hash.hpp"
#include "outline/field_stats.hpp"
#include "sketch/model/reservoir.hpp"

namespace statsreduce {

/// A reason to keep a unit. Each gives a unit a weight, and keeps the units of highest weight/draw that fit its
/// allowance, a part of `--size`. All use the unit's one draw, so they overlap and cost little.
struct Feature {
  /// Sketches store these numbers.
  enum Kind : std::uint8_t {
    uniform = 0,   ///< 1
    elements = 1,  ///< The unit's elements: it bounds any count of nested nodes.
    path = 2,      ///< The occurrences of one path.
    numeric = 3,   ///< The sum of the magnitudes of one field.
    value = 4,     ///< The occurrences of one value, or month, of a field that has few.
  };
  struct Family;

  Kind kind = uniform;
  bool keyed = false;
  std::uint64_t family_id = 0;
  Reservoir<std::uint32_t> kept;  ///< Indices of units.

  const Family* family = nullptr;
  std::uint64_t allowance = 0;  ///< As it was lately.
  double weight = 0;            ///< Of the unit that is being weighed.

  /// What one unit of weight adds to the chance of being kept.
  [[nodiscard]] double rate() const { return kept.rate(); }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& kind& keyed& family_id& kept;
  }
};

/// The values, or the months, of one field.
struct Feature::Family {
  bool keyed = false;
  bool months = false;
  bool overflowed = false;
  std::uint32_t members = 0;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& keyed& months& overflowed;
  }
};

/// A field as features know it: by its path within its own file, which an inclusion does not change.
struct FieldId {
  std::uint64_t hash = 0;
  bool keyed = false;

  [[nodiscard]] FieldId with_key(std::string_view name) const { return {hash_text(name, hash), true}; }
  [[nodiscard]] std::uint64_t numeric() const { return combine(hash, 0); }
  [[nodiscard]] std::uint64_t family(bool months) const { return combine(hash, months ? 2 : 1); }
};

/// All features and their allowances. An allowance depends only on the options and on counts that never fall, so
/// whatever one part of the input discards, the whole would discard too: merging is exact.
class Features {
 public:
  explicit Features(std::uint64_t size = 0);
  Features(Features&&) = default;
  Features& operator=(Features&&) = default;
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;
  ~Features() = default;

  // Each creates the feature if need be. A feature that is switched off is one that keeps nothing.
  Feature& uniform() { return by_id_.at(kUniformId); }
  Feature& elements() { return by_id_.at(kElementsId); }
  Feature& path(std::uint64_t path_hash);
  Feature& numeric(FieldId field);
  Feature& value(FieldId field, bool month, std::string_view value);
  void overflow(FieldId field, bool months);

  /// Creates all kinds of feature that a field can have.
  void add_field(FieldId field);
  /// The features that a field has keep nothing from now on.
  void switch_off(FieldId field);
  void switch_off_keys() { keys_crowded_ = true; }

  /// The same features' thresholds: 0 for one that was never met, and infinite for one that is switched off.
  [[nodiscard]] double uniform_threshold() const { return threshold(kUniformId, false); }
  [[nodiscard]] double elements_threshold() const { return threshold(kElementsId, false); }
  [[nodiscard]] double path_threshold(std::uint64_t path_hash) const { return threshold(path_hash, crowded(false)); }
  [[nodiscard]] double numeric_threshold(FieldId field) const {
    return threshold(field.numeric(), crowded(field.keyed));
  }
  [[nodiscard]] double value_threshold(FieldId field, bool month, std::string_view value) const;

  void add_input(std::uint64_t bytes) { input_bytes_ += bytes; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t allowance(const Feature& feature) const;

  /// A unit pays for its bookkeeping, and never so much that it could not be kept.
  [[nodiscard]] std::uint32_t charge(std::uint64_t bytes) const;

  /// `other`'s units now start at `first_unit`. The smaller size holds; recharging the units is the caller's job.
  void merge(Features&& other, std::uint32_t first_unit);
  void shrink(std::uint64_t size) { size_ = std::min(size_, size); }

  /// Removes the features that are switched off. References to them end here.
  void sweep();
  [[nodiscard]] bool has_doubled() const { return by_id_.size() > 2 * after_sweep_; }

  template <class Visit>
  void for_each(Visit visit) {
    for (auto& [id, feature] : by_id_) visit(feature);
  }
  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& [id, feature] : by_id_) visit(feature);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& size_& input_bytes_& crowded_& keys_crowded_& by_id_& families_;
    if constexpr (Archive::is_loading::value) recount();
  }

 private:
  static constexpr std::uint64_t kUniformId = 1;
  static constexpr std::uint64_t kElementsId = 2;

  /// With so many paths, or keys, that each feature's allowance would hold nothing.
  [[nodiscard]] bool crowded(bool keyed) const { return crowded_ || (keyed && keys_crowded_); }
  [[nodiscard]] bool is_off(const Feature& feature) const;
  [[nodiscard]] double threshold(std::uint64_t id, bool off) const;
  Feature& find_or_add(std::uint64_t id, Feature::Kind kind, bool keyed, std::uint64_t family_id);
  Feature::Family* family(FieldId field, bool months);
  void count(Feature& feature);
  void recount();

  std::uint64_t size_;
  std::uint64_t input_bytes_ = 0;
  bool crowded_ = false;
  bool keys_crowded_ = false;
  std::map<std::uint64_t, Feature> by_id_;
  std::map<std::uint64_t, Feature::Family> families_;

  std::uint64_t paths_ = 0;
  std::array<std::uint64_t, 2> numerics_{}, fields_{};  ///< Plain and keyed.
  std::size_t after_sweep_ = 0;
  Feature off_;
};

}  // namespace statsreduce
