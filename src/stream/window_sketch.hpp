#pragma once

#include <map>
#include <queue>
#include <span>
#include <string>
#include <vector>

#include "stream/window_plan.hpp"

namespace statsreduce {

constexpr Time kNever = INT64_MIN / 2;

constexpr Time floor_to(Time time, Time step) {
  const Time past = time % step;
  return time - (past < 0 ? past + step : past);
}

/// The keys of the records with the smallest random draws. A heavy key has many draws, so it is here; unlike in a
/// table of counters, what is here does not depend on the order of records or of merges.
struct Candidates {
  std::map<std::string, double, std::less<>> least_draw;
  double threshold = 1;

  void add(std::string_view key, double draw, std::size_t most);
  void trim(std::size_t most);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& least_draw& threshold;
  }
};

/// One aligned slice of time.
struct Pane {
  std::uint64_t records = 0;  ///< Sampled or not, and before the filter.
  std::uint64_t sampled = 0;  ///< Keys that went into the counters.
  CountMin counts;            ///< Unless histograms count.
  Candidates candidates;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& records& sampled& counts& candidates;
  }
};

/// What the counters say of a range of time. Each cell's true count is between `low` and `high`.
struct RangeCounts {
  Counters low, estimate, high;
  double records = 0;  ///< At most.
  double sampled = 0;  ///< At most.
};

/// One stream's sampled count-min sketch over time.
class WindowSketch {
 public:
  explicit WindowSketch(const WindowPlan& plan) : plan_(&plan) {}

  /// A key of a sampled record that passes the filter.
  struct SampledKey {
    std::size_t record;  ///< Its place among the times.
    std::string_view key;
    double draw;  ///< Uniform in (0, 1).
  };

  /// Takes the times of all of some records, and the keys of those that are sampled. A record that is not costs the
  /// counters nothing: its pane only counts how many times in a row are its own.
  void add(std::span<const Time> times, std::span<const SampledKey> keys);

  /// For histograms: a run of records in time order ends, and the next may start at any time.
  void end_run();
  /// For histograms: no record before `time` will come any more.
  void advance_to(Time time);

  void merge(WindowSketch&& other);

  [[nodiscard]] Time latest() const { return latest_; }
  /// The start of the first pane with records that ends after `time`, if any.
  [[nodiscard]] std::optional<Time> next_records(Time time) const;

  /// The range from `from` to before `to`. For a series, ranges must be asked in order.
  RangeCounts counts(Time from, Time to);
  [[nodiscard]] std::vector<std::string> heavy_candidates(Time from, Time to) const;
  void forget_before(Time time);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& latest_& panes_& runs_& closed_;
  }

 private:
  bool turn_to(Time time);
  void add_key(Time time, const SampledKey& sampled);
  void add_to_histograms(Time time, std::uint64_t key_hash);
  void count_in_order(Time time, std::uint64_t key_hash);
  void close_windows_before(Time time);
  void add_run(HistogramGrid run);
  void sum_panes(Time from, Time to, RangeCounts& counts);
  [[nodiscard]] Time oldest_needed() const { return plan_->slide > 0 ? kNever : latest_ - plan_->window; }

  const WindowPlan* plan_;
  Time latest_ = kNever;
  std::map<Time, Pane> panes_;  ///< By their start.
  Pane* pane_ = nullptr;
  Time pane_begin_ = 0, pane_end_ = 0;  ///< Of `pane_`, within `--since` and `--until`.

  // A series moves one running sum along the panes.
  Counters sum_;
  Time summed_from_ = kNever, summed_to_ = kNever;

  std::optional<HistogramGrid> run_;
  std::priority_queue<std::pair<Time, std::uint64_t>, std::vector<std::pair<Time, std::uint64_t>>, std::greater<>>
      waiting_;  ///< For `--lateness`.
  Time run_latest_ = kNever, next_close_ = kNever;
  std::vector<HistogramGrid> runs_;  ///< Finished. Two of the same level are merged, so levels grow as a logarithm.
  std::map<Time, Counters>
      closed_;  ///< For a series: what the histograms said as each window ended. These just add up.
};

}  // namespace statsreduce
