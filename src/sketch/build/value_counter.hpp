#pragma once

#include <span>
#include <vector>

#include "outline/unit_reader.hpp"
#include "sketch/build/after_key_finder.hpp"
#include "sketch/build/condenser.hpp"
#include "sketch/build/field_counter.hpp"
#include "sketch/build/repeat_finder.hpp"

namespace statsreduce {

/// Sketching's part in the scanner's loop. It counts every value for the summary, and gives each value and transition
/// its rate. Later, for the few units whose rates could keep them, it finds the true weights.
class ValueCounter final : public FieldObserver {
 public:
  /// The other parts of sketching that keep something on transitions or paths. It tells them of each change.
  struct Followers {
    RepeatFinder& repeats;
    Condenser& condenser;
    TimeGapFinder& time_gaps;
    AfterKeyFinder& after_keys;
  };

  ValueCounter(Features& features, const DropRule& drop, DistinctCounter::Shared& distinct, Followers followers)
      : features_(features), counters_(features, drop, distinct, followers.time_gaps), followers_(followers) {}

  void walk(Tokenizer& tokenizer) override;
  void prepare(Transition& transition) override;
  void flush(const NodeOfPath& node_of) override;
  [[nodiscard]] bool finds_repeats() const override { return true; }
  [[nodiscard]] bool is_full() const override { return counters_.is_full(); }

  /// Sets `Feature::weight` for each feature that could keep the unit at this `key`, and lists those in `weighted`.
  void weigh(const Unit& unit, const Scanner& scanner, std::uint64_t key, std::vector<Feature*>& weighted);

  /// For `PathNode::most_in_record`.
  void count_paths(const RecordTokens& record);

 private:
  /// Calls `visit(transition, ops, times)` for all that a unit has.
  template <class Visit>
  void for_each_transition(const RecordTokens& unit, const Visit& visit);
  void weigh_paths(const RecordTokens& unit, std::vector<Feature*>& weighted);

  Features& features_;
  FieldCounters counters_;
  Followers followers_;
  std::vector<Path*> paths_;  ///< That have a feature.
  std::vector<Transition*> transitions_taken_;
  std::vector<OnPath*> paths_counted_;
  std::uint64_t units_weighed_ = 0;
};

}  // namespace statsreduce
