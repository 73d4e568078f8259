#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/block_array.hpp"
#include "base/exact_sum.hpp"
#include "base/key_table.hpp"
#include "outline/field_stats.hpp"

namespace statsreduce {

using GroupId = std::uint32_t;

/// One cell for each group. It takes no memory until a cell is written, so a query pays only for what it uses.
template <class Cell>
class ByGroup {
 public:
  Cell& operator[](GroupId group) {
    if (group >= cells_.size()) [[unlikely]]
      cells_.grow_to(group + std::size_t{1});
    return cells_[group];
  }
  [[nodiscard]] const Cell& get(GroupId group) const {
    static const Cell unwritten{};
    return group < cells_.size() ? cells_[group] : unwritten;
  }

  [[nodiscard]] GroupId size() const { return static_cast<GroupId>(cells_.size()); }

  /// `places` gives our number for each of the other's groups.
  template <class Add>
  void merge(ByGroup&& other, std::span<const GroupId> places, const Add& add) {
    for (GroupId group = 0; group < other.cells_.size(); ++group) add((*this)[places[group]], other.cells_[group]);
    other = {};
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& cells_;
  }

 private:
  BlockArray<Cell> cells_;
};

/// What one measure found in one group. It lasts while its `Tallies` do not change.
struct Tally {
  /// All that one unit, which might not have been kept, contributes.
  struct Sampled {
    std::uint32_t unit = 0;       ///< Only to tell it from its neighbours.
    std::uint32_t in_totals = 0;  ///< Where the same unit is in the tally over all base nodes.
    double weight = 0;            ///< 1/probability.
    double sum = 0;
    double count = 0;
  };
  using SampledValue = std::pair<double, std::size_t>;  ///< With its unit's place in `sampled`.

  // From the units of probability 1.
  ExactSum sum;
  ExactSum squares;  ///< For standard deviations.
  double count = 0;
  std::span<const Number> values;  ///< For quantiles.

  std::span<const Sampled> sampled;
  std::span<const SampledValue> sampled_values;  ///< For quantiles and standard deviations.

  double missing = 0;
  double dates = 0;        ///< Weighted, like `missing`.
  Extremes<Number> range;  ///< Of an exact pass only the count, unless an extreme is asked for.
  TimeRange times;
  double distinct = 0;

  [[nodiscard]] bool is_mixed() const { return dates > 0 && range.count > 0; }
};

/// The same for all groups, a column for each member. Only what has probability 1 travels between ranks: an exact
/// pass has nothing else.
struct Tallies {
  ByGroup<ExactSum> sum, squares;
  ByGroup<double> count, missing, dates, distinct;
  ByGroup<std::vector<Number>> values;
  ByGroup<std::vector<Tally::Sampled>> sampled;
  ByGroup<std::vector<Tally::SampledValue>> sampled_values;
  ByGroup<Extremes<Number>> range;
  ByGroup<TimeRange> times;
  std::uint64_t kept_values = 0;  ///< Those of `values`.
  bool counts_only = false;       ///< Each value is 1, so the count serves for the sum.

  void add_distinct(GroupId group, std::string_view value);
  [[nodiscard]] std::uint64_t kept() const { return kept_values + distinct_values_.size(); }

  [[nodiscard]] Tally of(GroupId group) const;
  /// `places` gives our number for each of the other's groups. Its units come after `in_totals` others of the tally
  /// over all base nodes.
  void merge(Tallies&& other, std::span<const GroupId> places, std::uint32_t in_totals = 0);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& sum& squares& count& missing& dates& distinct& values& range& times;
    archive& kept_values& counts_only& distinct_values_;
  }

 private:
  KeyTable distinct_values_;  ///< Each after the bytes of its group's number.
  std::string key_;
};

}  // namespace statsreduce
