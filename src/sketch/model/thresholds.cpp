#include "sketch/model/thresholds.hpp"

namespace statsreduce {

Thresholds::Thresholds(const SketchData& sketch, Level level) {
  for (const auto& [rules, stratum] : sketch.strata) {
    if (stratum.extent(stratum.level_for(level)).whole) continue;
    strata_.emplace_back(&stratum.features(), stratum.level_for(level));
    knows_ids_ = knows_ids_ && rules.feature_ids == SampleRules::current().feature_ids;
  }
}

template <class Threshold>
double Thresholds::highest(const Threshold& threshold_in) const {
  double most = 0;
  for (const auto& [features, level] : strata_) most = std::max(most, threshold_in(*features, level));
  return most;
}

double Thresholds::uniform() const {
  return highest([](const Features& features, Level level) { return features.threshold(level, Features::kUniform); });
}

double Thresholds::elements() const {
  return highest([](const Features& features, Level level) { return features.threshold(level, Features::kElements); });
}

double Thresholds::bytes() const {
  return highest([](const Features& features, Level level) { return features.threshold(level, Features::kBytes); });
}

double Thresholds::path(std::uint64_t path_hash) const {
  if (!knows_ids_) return kInfinity;
  return highest([&](const Features& features, Level level) { return features.path_threshold(level, path_hash); });
}

double Thresholds::numeric(FieldId field) const {
  if (!knows_ids_) return kInfinity;
  return highest([&](const Features& features, Level level) { return features.numeric_threshold(level, field); });
}

double Thresholds::value(FieldId field, bool month, std::string_view value) const {
  if (!knows_ids_) return kInfinity;
  return highest(
      [&](const Features& features, Level level) { return features.value_threshold(level, field, month, value); });
}

}  // namespace statsreduce
