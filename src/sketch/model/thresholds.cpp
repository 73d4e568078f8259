#include "sketch/model/thresholds.hpp"

namespace statsreduce {

Thresholds::Thresholds(const SketchData& sketch) {
  for (const auto& [rules, stratum] : sketch.strata) {
    if (stratum.extent.whole) continue;
    strata_.push_back(&stratum.sample->features());
    knows_ids_ = knows_ids_ && rules.feature_ids == SampleRules::current().feature_ids;
  }
}

template <class Threshold>
double Thresholds::highest(const Threshold& threshold_in) const {
  double most = 0;
  for (const Features* features : strata_) most = std::max(most, threshold_in(*features));
  return most;
}

double Thresholds::uniform() const {
  return highest([](const Features& features) { return features.uniform_threshold(); });
}

double Thresholds::elements() const {
  return highest([](const Features& features) { return features.elements_threshold(); });
}

double Thresholds::path(std::uint64_t path_hash) const {
  if (!knows_ids_) return kInfinity;
  return highest([&](const Features& features) { return features.path_threshold(path_hash); });
}

double Thresholds::numeric(FieldId field) const {
  if (!knows_ids_) return kInfinity;
  return highest([&](const Features& features) { return features.numeric_threshold(field); });
}

double Thresholds::value(FieldId field, bool month, std::string_view value) const {
  if (!knows_ids_) return kInfinity;
  return highest([&](const Features& features) { return features.value_threshold(field, month, value); });
}

}  // namespace statsreduce
