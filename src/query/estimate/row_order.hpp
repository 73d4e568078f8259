#pragma once

#include <unordered_map>
#include <vector>

#include "query/groups/groups.hpp"
#include "query/plan/plan.hpp"

namespace statsreduce {

/// Puts groups in the order of the answer: by the estimates of one measure, and else by key. Keys come as numbers,
/// times, text and then the null group, each in their own order. It keeps three words of each row.
class RowOrder {
 public:
  RowOrder(const QueryPlan& plan, const KeyTable& keys) : plan_(plan), keys_(keys) { entries_.reserve(keys.size()); }

  void add(GroupId group, const Row& row);
  /// The first `most` of those groups for which `listed` is not 0.
  std::vector<GroupId> first(std::size_t most, const std::vector<std::uint8_t>& listed) &&;

 private:
  struct Entry {
    double estimate;  ///< Both rounded, which seldom matters.
    double key;
    GroupId group;
    std::uint8_t estimate_section, key_section;
  };

  [[nodiscard]] bool is_before(const Entry& one, const Entry& other) const;
  [[nodiscard]] bool has_earlier_key(const Entry& one, const Entry& other) const;

  const QueryPlan& plan_;
  const KeyTable& keys_;
  std::vector<Entry> entries_;
  std::unordered_map<GroupId, double> rounded_away_;  ///< Of the estimates that a double does not hold.
};

}  // namespace statsreduce
