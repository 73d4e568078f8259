#pragma once

#include <functional>
#include <optional>

#include "api/open_collection.hpp"
#include "stream/window_reader.hpp"

namespace statsreduce {

/// A window query from its sources to its answer.
class WindowJob {
 public:
  /// Parses the expressions.
  WindowJob(const WindowQuery& query, std::uint64_t seed);

  /// Collective; the answer is on rank 0. A join's own source is read in the same way as `main`. For a series on a
  /// pipe, `show` gets each window as it closes, and the answer has only the last.
  std::optional<Answer> run(OpenCollection& main, const std::function<void(const Answer&)>& show = {});

  /// Of the last run, on rank 0: the records of each stream, before the filter.
  std::array<std::uint64_t, 2> records{};

 private:
  std::optional<Answer> run_once(OpenCollection& main, OpenCollection* joined,
                                 const std::function<void(const Answer&)>& show);
  bool read(OpenCollection& source, std::span<const StreamPlan> sides, Streams& streams, LiveWindows* live,
            Answer& notes);

  WindowPlan plan_;
  std::vector<StreamPlan> sides_;
  std::array<double, 2> typical_records_{};
};

}  // namespace statsreduce
