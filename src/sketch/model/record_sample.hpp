#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "outline/outline.hpp"
#include "scan/splitter.hpp"
#include "sketch/model/features.hpp"

namespace statsreduce {

struct KeptUnit {
  std::uint64_t shard = 0;
  std::uint64_t offset = 0;
  std::uint64_t context = 0;  ///< Of its parent or, for a container, its own. 0 for a root that is a record.
  std::uint32_t length = 0;
  std::uint16_t leading_rank = 0;
  UnitKind kind = UnitKind::record;
  std::uint64_t stored_at = 0;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& shard& offset& context& length& leading_rank& kind;
  }
};

/// The random stream of one unit. Its first number is the unit's draw.
constexpr std::uint64_t unit_bits(std::uint64_t seed, std::uint64_t shard, std::uint64_t offset) {
  return combine(combine(seed, shard), offset);
}

/// A feature that admits a unit.
struct Admission {
  Feature* feature = nullptr;
  double priority = 0;
};

/// Whole units with their contexts, each kept for one feature or more.
class RecordSample {
 public:
  RecordSample() : RecordSample(0) {}
  explicit RecordSample(std::uint64_t size) : features_(size) {}

  Features& features() { return features_; }
  [[nodiscard]] const Features& features() const { return features_; }
  Contexts& contexts() { return contexts_; }
  [[nodiscard]] const Contexts& contexts() const { return contexts_; }
  [[nodiscard]] std::span<const KeptUnit> units() const { return units_; }

  /// Followed by `kScanPadding` readable bytes, once settled.
  [[nodiscard]] std::string_view bytes(const KeptUnit& unit) const {
    return {stored_.data() + unit.stored_at, unit.length};
  }
  [[nodiscard]] std::uint64_t stored_bytes() const { return stored_.size(); }

  /// Its contexts must have been added.
  void add(const KeptUnit& unit, std::string_view bytes, std::span<const Admission> admissions);

  /// Frees the units that every feature has discarded, if they have piled up. It may free any unused context.
  void tidy();

  void merge(RecordSample&& other);
  void shrink(std::uint64_t size);

  /// Makes the sample what one pass would keep, in document order within each shard.
  void settle();
  void sort_units();

  /// Replaces the bytes of each unit of a settled sample.
  void rewrite(const std::function<std::string(const KeptUnit&, std::string_view bytes)>& new_bytes);

  /// Each unit's chance of having been kept: min(1, max over features of weight / threshold).
  [[nodiscard]] std::vector<double> probabilities(std::uint64_t seed) const;

  /// Whether nothing was discarded.
  [[nodiscard]] bool is_whole() const { return features_.uniform_threshold() == 0; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& features_& contexts_& units_& stored_;
    if constexpr (Archive::is_loading::value) restore();
  }

 private:
  void trim();
  void limit_contexts(Feature& feature, std::uint64_t allowance);
  void compact();
  void restore();

  Features features_;
  Contexts contexts_;
  std::vector<KeptUnit> units_;
  std::string stored_;
  std::uint64_t held_ = 0;  ///< Bytes of units, contexts and bookkeeping, live or not.
  std::uint64_t held_after_tidy_ = 0;
};

}  // namespace statsreduce
