#pragma once

#include <array>
#include <bit>
#include <boost/mpl/bool.hpp>
#include <boost/serialization/is_bitwise_serializable.hpp>
#include <cstdint>
#include <map>
#include <string_view>

#include "base/hash.hpp"
#include "outline/field_stats.hpp"
#include "sketch/model/level.hpp"
#include "sketch/model/reservoir.hpp"

namespace statsreduce {

/// A reason to keep a unit. Each gives a unit a weight and, at each level, keeps the units of highest weight/draw that
/// fit its allowance, a part of `--size`. All use the unit's one draw, so they overlap and cost little.
struct Feature {
  /// Sketches store these numbers.
  enum Kind : std::uint8_t {
    uniform = 0,   ///< 1
    elements = 1,  ///< The unit's elements: it bounds any count of nested nodes.
    path = 2,      ///< The occurrences of one path.
    numeric = 3,   ///< The sum of the magnitudes of one field.
    value = 4,     ///< The occurrences of one value, or month, of a field that has few.
    bytes = 5,     ///< The unit's size as XML: it bounds any sum of lengths.
  };
  static constexpr std::size_t kKinds = 6;
  struct Family;
  using Kept = Reservoir<std::uint32_t>;  ///< Of places among the level's units.

  Kind kind = uniform;
  bool keyed = false;
  std::uint64_t family_id = 0;
  ByLevel<Kept> kept{};

  const Family* family = nullptr;
  ByLevel<std::uint64_t> allowance{};  ///< As it was lately.
  double weight = 0;                   ///< Of the unit that is being weighed.

  /// Sizes are rounded up to six bits, so that a stored weight takes two bytes and many units share a probability.
  [[nodiscard]] double rounded(double raw_weight) const {
    constexpr std::uint64_t lost_bits = (std::uint64_t{1} << 47) - 1;
    if (!weighs_sizes()) return raw_weight;
    return std::bit_cast<double>((std::bit_cast<std::uint64_t>(raw_weight) + lost_bits) & ~lost_bits);
  }

  /// The most that one unit of raw weight adds to the chance of being kept, at any level.
  [[nodiscard]] double rate() const {
    constexpr double most_rounding = 1 + 1.0 / 32;
    return std::max({kept.facts.rate(), kept.names.rate(), kept.whole.rate()}) * (weighs_sizes() ? most_rounding : 1);
  }
  [[nodiscard]] double least_threshold() const {
    return std::min({kept.facts.threshold(), kept.names.threshold(), kept.whole.threshold()});
  }
  /// It keeps nothing from now on.
  void switch_off() {
    for (const Level level : kLevels) kept[level].raise(kInfinity);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& kind& keyed& family_id& kept;
  }

 private:
  [[nodiscard]] bool weighs_sizes() const { return kind == numeric || kind == bytes; }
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
  /// The ids of the features that weigh a unit as a whole. They are always there.
  enum OfUnit : std::uint64_t { kUniform = 1, kElements = 2, kBytes = 3 };

  /// However large they are, this many units fit `--size`.
  static constexpr std::uint64_t kFewestUnits = 16;

  explicit Features(std::uint64_t size = 0);
  Features(Features&&) = default;
  Features& operator=(Features&&) = default;
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;
  ~Features() = default;

  /// Whether all that was loaded is in range.
  [[nodiscard]] bool is_sound() const;
  /// With the thresholds, and no units.
  [[nodiscard]] Features without_entries() const;

  // Each creates the feature if need be. A feature that is switched off is one that keeps nothing.
  Feature& of_unit(OfUnit id) { return by_id_.at(id); }
  Feature& path(std::uint64_t path_hash);
  Feature& numeric(FieldId field);
  Feature& value(FieldId field, bool month, std::string_view value);
  void overflow(FieldId field, bool months);

  /// Creates all kinds of feature that a field can have.
  void add_field(FieldId field);
  /// The features that a field has keep nothing from now on.
  void switch_off(FieldId field);
  void switch_off_keys() { keys_crowded_ = true; }
  /// With so many paths, or keys, that each feature's allowance would hold nothing.
  [[nodiscard]] bool crowded(bool keyed) const { return crowded_ || (keyed && keys_crowded_); }

  [[nodiscard]] bool has_level(Level level) const { return level == Level::whole || has_condensed_levels_; }
  void end_condensed_levels();

  /// The same features' thresholds: 0 for one that was never met, and infinite for one that is switched off.
  [[nodiscard]] double threshold(Level level, OfUnit id) const { return threshold(level, id, false); }
  [[nodiscard]] double path_threshold(Level level, std::uint64_t path_hash) const {
    return threshold(level, path_hash, crowded(false));
  }
  [[nodiscard]] double numeric_threshold(Level level, FieldId field) const {
    return threshold(level, field.numeric(), crowded(field.keyed));
  }
  [[nodiscard]] double value_threshold(Level level, FieldId field, bool month, std::string_view value) const;

  void add_input(std::uint64_t bytes) { input_bytes_ += bytes; }
  [[nodiscard]] bool input_fits() const { return input_bytes_ <= size_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t allowance(Level level, const Feature& feature) const;

  /// A unit pays for its bookkeeping, and never so much that it could not be kept.
  [[nodiscard]] std::uint32_t charge(Level level, std::uint64_t cost) const {
    constexpr ByLevel<std::uint64_t> least{40, 80, 64};
    return static_cast<std::uint32_t>(
        std::min<std::uint64_t>({std::max(cost, least[level]), size_ / kFewestUnits + 1, UINT32_MAX}));
  }

  /// `other`'s units now start at `first_units`. The smaller size holds; recharging the units is the caller's job.
  void merge(Features&& other, const ByLevel<std::uint32_t>& first_units);
  void shrink(std::uint64_t size) { size_ = std::min(size_, size); }

  /// Removes the features that are switched off. References to them end here.
  void sweep();
  [[nodiscard]] bool has_doubled() const { return by_id_.size() > 2 * after_sweep_; }

  /// In an order that depends only on which there are.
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
    archive& size_& input_bytes_& crowded_& keys_crowded_& by_id_& families_& has_condensed_levels_& is_one_level_;
    if constexpr (Archive::is_loading::value) recount();
  }

 private:
  friend struct Format1Layout;

  [[nodiscard]] bool is_off(const Feature& feature) const;
  [[nodiscard]] double threshold(Level level, std::uint64_t id, bool off) const;
  Feature& find_or_add(std::uint64_t id, Feature::Kind kind, bool keyed, std::uint64_t family_id);
  Feature::Family* family(FieldId field, bool months);
  void count(Feature& feature);
  void recount();
  void close_missing_levels(Feature& feature) const;

  std::uint64_t size_;
  std::uint64_t input_bytes_ = 0;
  bool crowded_ = false;
  bool keys_crowded_ = false;
  bool has_condensed_levels_ = true;
  bool is_one_level_ = false;  ///< It never had them, as in format 1, and so gives all of `--size` to XML.
  std::map<std::uint64_t, Feature> by_id_;
  std::map<std::uint64_t, Feature::Family> families_;

  std::uint64_t paths_ = 0;
  std::array<std::uint64_t, 2> numerics_{}, fields_{};  ///< Plain and keyed.
  std::size_t after_sweep_ = 0;
  Feature off_;
};

}  // namespace statsreduce

// A message between ranks has millions, and then takes them in one copy.
BOOST_IS_BITWISE_SERIALIZABLE(statsreduce::Feature::Kept::Entry)
