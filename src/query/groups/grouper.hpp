#pragma once

#include <string>
#include <vector>

#include "query/groups/groups.hpp"
#include "query/groups/measured.hpp"

namespace statsreduce {

/// Evaluates one query on one batch after another, and adds what it finds to the groups. It serves the record sample,
/// the node sample and the exact pass alike.
class Grouper {
 public:
  explicit Grouper(const QueryPlan& plan);

  /// An `Error` stops this query only, and is kept in the groups.
  void add(const Batch& batch);

  Groups groups;

 private:
  /// A row counts in a group.
  struct Member {
    std::uint32_t row;
    GroupId group;
  };

  void add_rows(const Batch& batch);
  void check_common_steps(const Batch& batch, const Focus& bases, Evaluator& evaluator) const;
  void find_members(const std::vector<Texts>& dimensions, std::size_t rows);
  void add_combinations(std::uint32_t row, std::size_t dimension);
  void count_support(const BaseRows& rows);
  void tally(std::size_t measure, const Measured& found, const BaseRows& rows, const Batch& batch);

  const QueryPlan& plan_;
  Converter converter_;
  std::uint64_t units_before_ = 0;
  ByGroup<std::uint64_t> last_unit_;  ///< Counted from 1. Only for units with several rows.
  std::vector<Member> members_;
  std::vector<std::vector<std::string_view>> values_;  ///< Of one row, for each dimension.
  std::string key_;
};

}  // namespace statsreduce
