#pragma once

#include <array>

#include "statistics/interval.hpp"
#include "stream/window_sketch.hpp"

namespace statsreduce {

using Streams = std::array<WindowSketch, 2>;

/// Turns counters into rows, and carries the error through both stages: sampling, then the sketch.
class WindowAnswers {
 public:
  explicit WindowAnswers(const WindowPlan& plan);

  /// Of a series: the rows of the windows that end by `time` and have not been given yet. A window without records has
  /// none.
  Answer close_windows(Streams& streams, Time time);
  /// All rows that are left, once the input has ended, with the notes on the whole run.
  Answer finish(Streams& streams);

  /// Estimated, in a typical window so far, after the filter.
  [[nodiscard]] double typical_records(std::size_t side) const;

 private:
  void add_rows(Streams& streams, Time from, Time to, Answer& answer);
  /// The lower bound's sampling part may fail only `correction` times as often as a plain one.
  [[nodiscard]] Value point(const RangeCounts& counts, std::string_view key, double correction = 1) const;
  void keep_top(std::vector<Row>& rows, const RangeCounts& counts) const;
  [[nodiscard]] Value join(const RangeCounts& left, const RangeCounts& right) const;
  /// The counts that could have given a sample of `sampled`.
  [[nodiscard]] Range before_sampling(double sampled, std::size_t side) const;

  const WindowPlan& plan_;
  Answer empty_;
  Time closed_until_ = kNever;
  std::uint64_t rows_ = 0, too_wide_ = 0;
  std::array<std::map<int, std::uint64_t>, 2> sizes_;  ///< Windows, by the logarithm of their records.
};

}  // namespace statsreduce
