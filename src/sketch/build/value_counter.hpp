#pragma once

#include <span>
#include <vector>

#include "outline/unit_reader.hpp"
#include "sketch/build/field_counter.hpp"
#include "sketch/build/repeat_finder.hpp"

namespace statsreduce {

/// Sketching's part in the scanner's loop. It counts every value for the summary, and gives each value and transition
/// its rate. Later, for the few units whose rates could keep them, it finds the true weights.
class ValueCounter final : public FieldObserver {
 public:
  ValueCounter(Features& features, const DropRule& drop, RepeatFinder& repeats)
      : features_(features), counters_(features, drop), repeats_(repeats) {}

  void walk(Tokenizer& tokenizer) override;
  void prepare(Transition& transition) override;
  void flush(const NodeOfPath& node_of) override;
  [[nodiscard]] bool finds_repeats() const override { return true; }
  [[nodiscard]] bool is_full() const override { return counters_.is_full(); }

  /// Sets `Feature::weight` for each feature that could keep the unit at this `key`, and lists those in `weighted`.
  void weigh(const Unit& unit, const Scanner& scanner, std::uint64_t key, std::vector<Feature*>& weighted);

 private:
  void weigh_paths(const Unit& unit, std::span<const Token> tokens, std::vector<Feature*>& weighted);

  Features& features_;
  FieldCounters counters_;
  RepeatFinder& repeats_;
  std::vector<Path*> paths_;  ///< That have a feature.
  std::vector<Transition*> transitions_taken_;
  std::uint64_t units_weighed_ = 0;
};

}  // namespace statsreduce
