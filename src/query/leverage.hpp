#pragma once

#include "query/certainties.hpp"
#include "query/reach.hpp"

namespace statsreduce {

/// A feature that counts occurrences keeps every unit that has one, as long as its threshold is at most 1.
constexpr double count_leverage(double threshold) { return threshold > 1 ? threshold : 0; }

/// How much one unit that may have been dropped can add to an estimate: the b of the gamma bounds, |v|/π at its
/// largest. A feature whose weight bounds v gives b ≤ its threshold; 0 means that nothing that matters was dropped.
class Leverage {
 public:
  Leverage(const QueryPlan& plan, const SketchData& sketch, const PathIndex& index, Reach& reach, Evidence evidence);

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
  };

  [[nodiscard]] double of_nodes(const Places& places) const;
  [[nodiscard]] double of_magnitudes(const Places& places) const;
  [[nodiscard]] bool is_once_per_unit(PathId path) const;
  std::optional<ValueFeatures> value_features(const FieldDimension& dimension);
  [[nodiscard]] double of_value(const ValueFeatures& features, std::string_view value) const;
  [[nodiscard]] double of_equality(const Equality& equality);
  void use_base_predicates();

  const QueryPlan& plan_;
  const SketchData& sketch_;
  const Features& features_;
  const PathIndex& index_;
  Reach& reach_;
  bool grafted_;
  bool base_in_records_ = true;  ///< No base node is a container, so one unit has all that is below each.
  double nesting_ = 1;           ///< How many base nodes one node can be below.
  double base_ = 0;
  std::vector<std::optional<ValueFeatures>> dimensions_;
  std::vector<OfMeasure> by_parts_;  ///< What each measure's own nodes say, whatever the group.
};

}  // namespace statsreduce
