#pragma once

#include <optional>
#include <span>
#include <vector>

#include "outline/unit_reader.hpp"
#include "stream/window_reader.hpp"

namespace statsreduce {

/// Reads a record's time from the scanner's tape, without a tree. It serves when the records are the base nodes and
/// the time is a plain path below them, such as `@time`, `header/time` or `date[@key='time']/@value`. It also sees on
/// the tape whether the filter or the key could refuse the record, since that must not depend on the sample.
class TimeFinder final : public FieldObserver {
 public:
  /// With `one_key`, a record with several keys is refused.
  static std::optional<TimeFinder> of(const StreamPlan& plan, std::string_view record, bool one_key);

  /// Marks the paths of a new transition with their roles.
  void prepare(Transition& transition) override;
  /// False once a transition has shown that the tape cannot tell all that matters.
  [[nodiscard]] bool is_usable() const { return usable_; }

  static bool is_base(const Unit& unit);

  /// Nothing unless there is exactly one time, it can be read, and nothing could be refused. The evaluator then
  /// decides.
  std::optional<Time> time_of(const Scanner& scanner, const Unit& unit);

 private:
  /// A plain path, whose last element may be chosen by its key.
  struct Field {
    std::span<const PathStep> steps;
    std::string key_attribute, key;

    static std::optional<Field> of(const Expression& path);
  };

  TimeFinder(const StreamPlan& plan, Field time) : plan_(&plan), time_(std::move(time)) {}

  /// Returns whether only a value at one of `numbers_` can make this part of an expression fail.
  bool watch(const Expression& part);

  const StreamPlan* plan_;
  Field time_;
  std::optional<Field> key_;              ///< If it must not repeat.
  std::vector<const PathStep*> numbers_;  ///< The last steps of the paths that are compared as numbers.
  std::string scratch_;
  bool usable_ = true;
};

}  // namespace statsreduce
