#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "query/analysis/reach.hpp"
#include "statistics/interval.hpp"

namespace statsreduce {

using GroupKey = std::span<const std::string_view>;

/// A dimension that is a downward path, or the first characters of one: `date`, `substring(date, 1, 7)`.
struct FieldDimension {
  const Expression* path = nullptr;
  std::size_t characters = SIZE_MAX;

  static std::optional<FieldDimension> of(const Expression& dimension);
};

/// What the summary knows of a query's answer for certain, whatever was sampled.
class SummaryBounds {
 public:
  /// Base nodes by value. The null group is the empty text.
  struct Counts {
    std::map<std::string, double, std::less<>> by_value;
    bool exact = true;  ///< Else they are upper bounds, and leave out the null group.
  };

  explicit SummaryBounds(const Reach& reach);

  /// How many base nodes a group has.
  [[nodiscard]] Range count(GroupKey key) const;
  [[nodiscard]] Range base_count() const { return base_count_; }

  /// For a query of one dimension: every group that can exist, if the summary can list them.
  [[nodiscard]] const Counts* all_groups() const { return counts_.size() == 1 && counts_[0] ? &*counts_[0] : nullptr; }

  /// The facts about a measure's values, for a measure that is a path. `exact` says whether they are those of the
  /// query's one group, and not of more values.
  struct Field {
    FieldStats stats;
    double nodes = 0;
    bool exact = false;
    bool may_have_more_blanks = false;   ///< Than `nodes` counts: the summary does not know the keys of blank values.
    bool is_once_in_each_base = false;   ///< Every base node has one of them, and it is a number.
    std::optional<Interval> distinct{};  ///< Their distinct values, if the measure asks and they are many.
  };
  [[nodiscard]] const std::optional<Field>& field(std::size_t measure) const { return fields_[measure]; }

 private:
  void count_base();
  [[nodiscard]] std::optional<Counts> count_by_field(const FieldDimension& dimension, const Facts& base) const;
  [[nodiscard]] std::optional<Counts> count_by_name(const Expression& dimension) const;
  std::optional<Field> field_of(const Measure& measure);

  const QueryPlan& plan_;
  const PathIndex& index_;
  const Reach& reach_;
  Range base_count_{0, HUGE_VAL};
  bool base_is_listed_ = false;   ///< All base nodes are at paths that the summary lists.
  bool selected_by_key_ = false;  ///< The base's only predicate is its key.
  std::vector<std::optional<Counts>> counts_;
  std::vector<std::optional<Field>> fields_;
};

}  // namespace statsreduce
