#include "pass/threads.hpp"

#include <algorithm>
#include <atomic>

#include "base/parallel.hpp"

namespace statsreduce {
namespace {

std::vector<std::span<const Piece>> runs_of(std::span<const Piece> pieces) {
  std::vector<std::span<const Piece>> runs;
  while (!pieces.empty()) {
    const auto last = std::ranges::find_if(pieces, &Piece::ends_run);
    invariant(last != pieces.end(), "the last piece ends a run");
    runs.emplace_back(pieces.begin(), last + 1);
    pieces = {last + 1, pieces.end()};
  }
  return runs;
}

/// Takes the next run until there is none.
void work_through(Worker& worker, std::span<const std::span<const Piece>> runs, std::atomic<std::size_t>& next) {
  for (std::size_t run = next++; run < runs.size(); run = next++) {
    for (const Piece& piece : runs[run]) worker.read(piece);
  }
  worker.finish();
}

}  // namespace

ThreadedPass::ThreadedPass(const SharedWork& work, std::span<const Piece> pieces, unsigned threads) {
  invariant(threads > 0, "every piece needs a thread to read it");
  const std::vector<std::span<const Piece>> runs = runs_of(pieces);
  const std::size_t count = std::min<std::size_t>(threads, runs.size());
  workers_.reserve(count);
  for (std::size_t i = 0; i < count; ++i) workers_.emplace_back(work);
  std::atomic<std::size_t> next = 0;
  in_parallel(count, [&](std::size_t thread) {
    try {
      work_through(workers_[thread], runs, next);
    } catch (...) {
      // The first to fail stops the others, and only it says why.
      work.meter.progress.file = nullptr;
      if (!work.meter.stopped.exchange(true)) throw;
    }
  });
  work.meter.progress.file = nullptr;
}

std::vector<ReadRange> ThreadedPass::ranges() const {
  std::vector<ReadRange> ranges;
  for (const Worker& worker : workers_) {
    ranges.insert(ranges.end(), worker.certain_ranges.begin(), worker.certain_ranges.end());
    for (const DoubtfulResult& doubtful : worker.doubtful) ranges.push_back(doubtful.range);
  }
  return ranges;
}

Partial ThreadedPass::merge(const ConfirmedRanges& confirmed) && {
  in_parallel(workers_.size(), [&](std::size_t i) {
    for (DoubtfulResult& doubtful : std::exchange(workers_[i].doubtful, {})) {
      if (confirmed.holds(doubtful.range)) accumulate(workers_[i].certain, std::move(doubtful.result));
    }
  });
  for (std::size_t stride = 1; stride < workers_.size(); stride *= 2) {
    const std::size_t pairs = (workers_.size() + stride - 1) / (2 * stride);
    in_parallel(pairs, [&](std::size_t pair) {
      const std::size_t first = 2 * stride * pair;
      accumulate(workers_[first].certain, std::move(workers_[first + stride].certain));
    });
  }
  return workers_.empty() ? nullptr : std::move(workers_.front().certain);
}

}  // namespace statsreduce
