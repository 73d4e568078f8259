#pragma once

#include <optional>

#include "scan/splitter.hpp"
#include "stream/window_reader.hpp"

namespace statsreduce {

/// Reads a record's time from the scanner's tape, without a tree. It serves when the records are the base nodes and
/// the time is a plain path below them, such as `@time`, `header/time` or `date[@key='time']/@value`.
class TimeFinder {
 public:
  static std::optional<TimeFinder> of(const StreamPlan& plan, std::string_view record);

  /// Marks the paths of a new step. Returns false if base nodes can be inside records, which ends its use.
  [[nodiscard]] bool prepare(Step& step) const;

  static bool is_base(const Unit& unit);

  /// Nothing unless there is exactly one time, and it can be read. The evaluator then decides.
  std::optional<Time> time_of(const Scanner& scanner, const Unit& unit);

 private:
  TimeFinder(const StreamPlan& plan, std::string key_attribute, std::string key)
      : plan_(&plan), key_attribute_(std::move(key_attribute)), key_(std::move(key)) {}

  const StreamPlan* plan_;
  std::string key_attribute_, key_;
  std::string scratch_;
};

}  // namespace statsreduce
