#pragma once

#include "query/analysis/reach.hpp"
#include "query/analysis/summary_bounds.hpp"
#include "sketch/model/thresholds.hpp"

namespace statsreduce {

/// How much one unit that the sample discarded could have added to an estimate: |v|/π at its largest, which is the b of
/// the gamma bounds. A feature whose weight bounds v gives b ≤ its threshold. 0 means that nothing that matters is
/// gone.
class UnsampledWeight {
 public:
  UnsampledWeight(const Reach& reach, const SketchData& sketch);

  /// For the number of base nodes in a group, or in any group if `key` is empty.
  [[nodiscard]] double of_count(GroupKey key) const;

  struct OfMeasure {
    double values = 0;    ///< For the number of its values.
    double positive = 0;  ///< For the sum of the positive ones.
    double negative = 0;
  };
  [[nodiscard]] OfMeasure of_measure(std::size_t measure, double of_count) const;

 private:
  struct ValueFeatures {
    std::vector<FieldId> fields;
    bool months = false;
    double bases = 1;  ///< That one occurrence can stand for.
  };

  [[nodiscard]] double of_nodes(const Places& places) const;
  [[nodiscard]] double of_magnitudes(const Places& places) const;
  [[nodiscard]] double of_size(const Expression& expression) const;
  [[nodiscard]] double of_size_by_features(const Expression& expression) const;
  [[nodiscard]] double bases_for_each(const Expression& path, const Facts& found) const;
  [[nodiscard]] double nesting_of(const Places& places) const;
  std::optional<ValueFeatures> value_features(const FieldDimension& dimension);
  [[nodiscard]] double of_value(const ValueFeatures& features, std::string_view value) const;
  [[nodiscard]] double of_equality(const Equality& equality);
  void weigh_base();
  void use_base_predicates();
  [[nodiscard]] OfMeasure weigh_parts(std::size_t index) const;

  const QueryPlan& plan_;
  const Outline& outline_;
  Thresholds thresholds_;
  const PathIndex& index_;
  const Reach& reach_;
  bool has_inclusions_;
  bool base_in_records_ = true;  ///< No base node is a container, so one unit has all that is below each.
  double nesting_ = 1;           ///< How many base nodes one node can be below.
  double base_ = 0;
  std::vector<std::optional<ValueFeatures>> dimensions_;
  std::vector<OfMeasure> by_parts_;  ///< What each measure's own nodes say, whatever the group.
};

}  // namespace statsreduce
