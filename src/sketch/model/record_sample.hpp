#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/key_table.hpp"
#include "outline/outline.hpp"
#include "sketch/model/cells.hpp"
#include "sketch/model/features.hpp"
#include "sketch/model/input_copy.hpp"
#include "sketch/model/kept_units.hpp"

namespace statsreduce {

/// A feature that admits a unit.
struct Admission {
  Feature* feature = nullptr;
  double priority = 0;
};

/// The record sample while it grows and merges. Each level has the units that some feature keeps at that level.
/// As long as the input fits `--size` there is also a copy of all units.
class RecordSample {
 public:
  RecordSample() : RecordSample(0) {}
  explicit RecordSample(std::uint64_t size) : RecordSample(Features(size)) {}
  explicit RecordSample(Features features) : features_(std::move(features)) {}

  Features& features() { return features_; }
  [[nodiscard]] const Features& features() const { return features_; }
  Contexts& contexts() { return contexts_; }
  [[nodiscard]] const Contexts& contexts() const { return contexts_; }
  KeptUnits& kept(Level level) { return kept_[level]; }
  [[nodiscard]] const KeptUnits& kept(Level level) const { return kept_[level]; }

  [[nodiscard]] const KeyTable& names() const { return names_; }
  /// One name too many ends the condensed levels, and then the result means nothing.
  NameId name_id(std::string_view name);

  /// Its contexts must have been added. `bytes` are its XML or its row.
  void add(Level level, const KeptUnit& unit, std::string_view bytes, std::span<const Admission> admissions);

  [[nodiscard]] bool has_copy() const { return features_.input_fits(); }
  InputCopy& copy() { return copy_; }
  [[nodiscard]] const InputCopy& copy() const { return copy_; }

  /// Frees the units that every feature has discarded, if they have piled up. It may free any unused context.
  void tidy();

  void merge(RecordSample&& other);
  void shrink(std::uint64_t size);

  /// Makes the sample what one pass would keep, in document order within each shard.
  void settle();
  /// The part of that which discards nothing that a feature has.
  void put_in_order();

  /// Replaces the XML or the row of each unit, also in the copy.
  void rewrite(Level level, const std::function<std::string(const KeptUnit&, std::string_view bytes)>& new_bytes);

  /// Whether the level has all units.
  [[nodiscard]] bool is_whole(Level level) const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& features_& contexts_& names_& name_bytes_& kept_& copy_;
  }

 private:
  /// It limits the contexts too, if they have more than `free_context` bytes.
  void trim(Level level, std::uint64_t free_context);
  [[nodiscard]] std::uint64_t all_context_bytes() const;
  void limit_contexts(Level level, Feature& feature, std::uint64_t allowance);
  void compact(Level level);
  void renumber(Level level, const KeptUnits::NewPlaces& places);
  void forget_unused_contexts();
  void recharge(Level level);
  void adopt_names_of(RecordSample& other);
  [[nodiscard]] std::uint64_t held(Level level) const { return kept_[level].held() + context_bytes_[level]; }

  Features features_;
  Contexts contexts_;
  KeyTable names_;  ///< Of all elements and attributes that were met.
  std::uint64_t name_bytes_ = 0;
  ByLevel<KeptUnits> kept_;
  InputCopy copy_;

  // For `tidy`.
  ByLevel<std::uint64_t> context_bytes_;  ///< Of the units that were added since the last.
  ByLevel<std::uint64_t> held_after_tidy_;
};

}  // namespace statsreduce
