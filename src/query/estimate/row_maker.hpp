#pragma once

#include <optional>

#include "query/estimate/estimator.hpp"
#include "query/groups/groups.hpp"

namespace statsreduce {

/// Makes the row of any one group, with its estimates, bounds and shares. A million rows need not be held at once.
class RowMaker {
 public:
  /// What the shares of a measure are shares of.
  struct Whole {
    Interval total;
    Total of_sample;
  };

  /// `unsampled` is null if the groups have seen every unit. Then the maker may outlive `reach`.
  RowMaker(const Reach& reach, Groups all_groups, const UnsampledWeight* unsampled);

  const QueryPlan plan;
  Groups groups;
  const GammaIntervals intervals;
  std::optional<SummaryBounds> summary_bounds;  ///< Only of a sample.
  std::vector<std::optional<Whole>> wholes;     ///< By measure, once they are known.
  std::vector<bool> from_summary;               ///< By measure, for the last row.

  /// `correction` is for its rank.
  Row row_of(GroupId group, double correction = 1);
  /// The bounds of an estimated share take long, so they can be left wide.
  void add_shares(Row& row, GroupId group, double correction, bool with_bounds) const;

  [[nodiscard]] double unsampled_count(GroupKey key) const { return unsampled_ ? unsampled_->of_count(key) : 0; }
  /// With an empty key, for all base nodes or for any one group of them.
  [[nodiscard]] Knowledge knowledge(std::size_t measure, GroupKey key, double unsampled_count) const;

 private:
  [[nodiscard]] Estimator estimator_for(std::size_t measure, double correction) const;

  const Reach* reach_;  ///< Null, as the next is, if every unit was seen.
  const UnsampledWeight* unsampled_;
};

inline bool is_exact(const Row& row) { return std::ranges::all_of(row.values, &Value::exact); }

}  // namespace statsreduce
