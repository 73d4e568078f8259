#include "stream/window_sketch.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace statsreduce {

void Candidates::add(std::string_view key, double draw, std::size_t most) {
  if (const auto known = least_draw.find(key); known != least_draw.end()) {
    known->second = std::min(known->second, draw);
  } else if (draw < threshold) {
    least_draw.emplace(key, draw);
    if (least_draw.size() > 2 * most) trim(most);
  }
}

void Candidates::trim(std::size_t most) {
  if (least_draw.size() <= most) return;
  std::vector<double> draws;
  draws.reserve(least_draw.size());
  for (const auto& [key, draw] : least_draw) draws.push_back(draw);
  std::ranges::nth_element(draws, draws.begin() + static_cast<std::ptrdiff_t>(most));
  threshold = draws[most];
  std::erase_if(least_draw, [&](const auto& entry) { return entry.second >= threshold; });
}

void WindowSketch::add(std::span<const Time> times, std::span<const SampledKey> keys) {
  auto key = keys.begin();
  for (std::size_t first = 0, end = 0; first < times.size(); first = end) {
    const auto is_in_pane = [&](Time time) { return time >= pane_begin_ && time < pane_end_; };
    Time latest = latest_ = std::max(latest_, times[first]);
    const bool is_needed = is_in_pane(times[first]) || turn_to(times[first]);
    for (end = first + 1; is_needed && end < times.size() && is_in_pane(times[end]); ++end)
      latest = std::max(latest, times[end]);
    latest_ = latest;
    if (is_needed) pane_->records += end - first;
    for (; key != keys.end() && key->record < end; ++key) {
      if (is_needed) add_key(times[key->record], *key);
    }
  }
}

void WindowSketch::add_key(Time time, const SampledKey& sampled) {
  ++pane_->sampled;
  if (plan_->candidates > 0 && sampled.draw < pane_->candidates.threshold)
    pane_->candidates.add(sampled.key, sampled.draw, plan_->candidates);
  if (plan_->histograms) return add_to_histograms(time, plan_->hash_key(sampled.key));
  pane_->counts.add(plan_->grid, plan_->hash_key(sampled.key));
}

/// With one answer, a pane that has left the window can never return to it, whatever order records come in.
bool WindowSketch::turn_to(Time time) {
  if (time + plan_->pane <= oldest_needed()) return false;  // as most are, and with no division
  const Time start = floor_to(time, plan_->pane);
  if (time < plan_->since.value_or(kNever) || time >= plan_->until.value_or(-kNever) ||
      start + plan_->pane <= oldest_needed())
    return false;
  forget_before(oldest_needed());
  pane_ = &panes_[start];
  pane_begin_ = std::max(start, plan_->since.value_or(kNever));
  pane_end_ = std::min(start + plan_->pane, plan_->until.value_or(-kNever));
  return true;
}

void WindowSketch::forget_before(Time time) {
  if (plan_->slide > 0)
    time = std::min(time, plan_->histograms ? time : summed_from_);  // the running sum has yet to take those out
  for (; !panes_.empty() && panes_.begin()->first + plan_->pane <= time; pane_end_ = pane_begin_)
    panes_.erase(panes_.begin());
  closed_.erase(closed_.begin(), closed_.lower_bound(time));
}

void WindowSketch::add_to_histograms(Time time, std::uint64_t key_hash) {
  if (plan_->lateness == 0) return count_in_order(time, key_hash);
  waiting_.emplace(time, key_hash);
}

void WindowSketch::advance_to(Time time) {
  for (; !waiting_.empty() && waiting_.top().first <= time; waiting_.pop())
    count_in_order(waiting_.top().first, waiting_.top().second);
  if (plan_->slide > 0) close_windows_before(time);
}

void WindowSketch::count_in_order(Time time, std::uint64_t key_hash) {
  if (!run_) run_.emplace(plan_->grid, plan_->histogram_error);
  if (plan_->slide > 0) {
    close_windows_before(time);
    next_close_ = floor_to(time, plan_->slide) + plan_->slide;
    run_latest_ = time;
  }
  run_->add(plan_->grid, time, key_hash);
}

void WindowSketch::close_windows_before(Time time) {
  for (; run_ && next_close_ <= time && next_close_ - plan_->window <= run_latest_ && run_latest_ != kNever;
       next_close_ += plan_->slide) {
    Counters& cells = closed_[next_close_];
    cells.resize(plan_->grid.cells());
    run_->add_to(cells, next_close_ - plan_->window);
  }
}

void WindowSketch::end_run() {
  advance_to(-kNever);
  if (run_ && plan_->slide == 0) add_run(std::move(*run_));
  run_.reset();
  run_latest_ = kNever;
}

void WindowSketch::add_run(HistogramGrid run) {
  for (auto same = runs_.begin();
       (same = std::ranges::find(runs_, run.levels(), &HistogramGrid::levels)) != runs_.end(); runs_.erase(same)) {
    run.merge(*same, oldest_needed());
  }
  runs_.push_back(std::move(run));
}

void WindowSketch::merge(WindowSketch&& other) {
  latest_ = std::max(latest_, other.latest_);
  panes_.merge(other.panes_);
  for (const auto& [start, same] : other.panes_) {
    Pane& pane = panes_[start];
    pane.records += same.records;
    pane.sampled += same.sampled;
    pane.counts.merge(plan_->grid, same.counts);
    for (const auto& [key, draw] : same.candidates.least_draw) pane.candidates.add(key, draw, plan_->candidates);
  }
  for (HistogramGrid& run : other.runs_) add_run(std::move(run));
  closed_.merge(other.closed_);
  for (const auto& [end, cells] : other.closed_)
    std::ranges::transform(closed_[end], cells, closed_[end].begin(), std::plus());
  forget_before(oldest_needed());
}

std::optional<Time> WindowSketch::next_records(Time time) const {
  const auto pane = panes_.upper_bound(time - plan_->pane);
  return pane == panes_.end() ? std::nullopt : std::optional(pane->first);
}

RangeCounts WindowSketch::counts(Time from, Time to) {
  RangeCounts counts{{}, Counters(plan_->grid.cells()), {}};
  for (auto pane = panes_.upper_bound(from - plan_->pane); pane != panes_.end() && pane->first < to; ++pane) {
    counts.records += static_cast<double>(pane->second.records);
    counts.sampled += static_cast<double>(pane->second.sampled);
  }
  if (!plan_->histograms) {
    sum_panes(from, to, counts);
    return counts;
  }
  std::uint32_t levels = 0;
  for (const HistogramGrid& run : runs_) {
    run.add_to(counts.estimate, from);
    levels = std::max(levels, run.levels());
  }
  if (const auto closed = closed_.find(to); closed != closed_.end()) counts.estimate = closed->second;
  const double error = std::pow(1 + plan_->histogram_error, levels + 1) - 1;
  for (const double count : counts.estimate) {
    counts.low.push_back(std::ceil(count / (1 + error) - 1e-9));
    counts.high.push_back(error < 1 ? std::floor(count / (1 - error) + 1e-9) : counts.sampled);
  }
  return counts;
}

void WindowSketch::sum_panes(Time from, Time to, RangeCounts& counts) {
  const auto add_panes = [&](Time begin, Time end, double weight) {
    for (auto pane = panes_.lower_bound(begin); pane != panes_.end() && pane->first < end; ++pane)
      pane->second.counts.add_to(plan_->grid, sum_, weight);
  };
  sum_.resize(plan_->grid.cells());
  add_panes(summed_from_, std::min(from, summed_to_), -1);
  add_panes(std::max(from, summed_to_), to, 1);
  summed_from_ = from;
  summed_to_ = to;
  counts.low = counts.estimate = counts.high = sum_;
  // A pane that the range cuts counts for nothing in the lower bound, and in full in the upper.
  const auto cut = panes_.find(floor_to(from, plan_->pane));
  if (cut == panes_.end() || cut->first == from) return;
  const bool all_inside = plan_->since == from;
  cut->second.counts.add_to(plan_->grid, counts.high, 1);
  cut->second.counts.add_to(
      plan_->grid, counts.estimate,
      all_inside ? 1 : 1 - static_cast<double>(from - cut->first) / static_cast<double>(plan_->pane));
  if (all_inside) counts.low = counts.high;
}

std::vector<std::string> WindowSketch::heavy_candidates(Time from, Time to) const {
  Candidates all;
  for (auto pane = panes_.upper_bound(from - plan_->pane); pane != panes_.end() && pane->first < to; ++pane) {
    for (const auto& [key, draw] : pane->second.candidates.least_draw) all.add(key, draw, plan_->candidates);
  }
  all.trim(plan_->candidates);
  std::vector<std::string> keys;
  keys.reserve(all.least_draw.size());
  for (const auto& [key, draw] : all.least_draw) keys.push_back(key);
  return keys;
}

}  // namespace statsreduce
