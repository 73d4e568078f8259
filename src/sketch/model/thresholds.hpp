#pragma once

#include <vector>

#include "sketch/model/sketch.hpp"

namespace statsreduce {

/// The most that a discarded unit could add to an estimated count, for each occurrence that a feature weighs. Such a
/// feature keeps every unit that has one, as long as its threshold is at most 1.
constexpr double unsampled_count_weight(double threshold) { return threshold > 1 ? threshold : 0; }

/// The features' thresholds at one level, over all strata that discarded anything: the highest that any has. A unit of
/// weight w in some feature was kept with a probability of at least w/threshold, so 0 means that all such units were.
class Thresholds {
 public:
  /// Of a sample that discarded nothing.
  Thresholds() = default;
  Thresholds(const SketchData& sketch, Level level);

  [[nodiscard]] double uniform() const;
  [[nodiscard]] double elements() const;
  [[nodiscard]] double bytes() const;
  // These are infinite if some stratum names its features by other hashes than ours.
  [[nodiscard]] double path(std::uint64_t path_hash) const;
  [[nodiscard]] double numeric(FieldId field) const;
  [[nodiscard]] double value(FieldId field, bool month, std::string_view value) const;

 private:
  template <class Threshold>
  [[nodiscard]] double highest(const Threshold& threshold_in) const;

  std::vector<std::pair<const Features*, Level>> strata_;
  bool knows_ids_ = true;
};

}  // namespace statsreduce
