#include "pass/threads.hpp"

#include <atomic>

#include "base/parallel.hpp"

namespace statsreduce {
namespace {

/// Takes the next pieces until there are none.
void work_through(Worker& worker, std::span<const Piece> pieces, std::atomic<std::size_t>& next, std::size_t threads) {
  std::size_t at_once = 1;
  for (std::size_t first = next++; first < pieces.size(); first = next.fetch_add(at_once)) {
    for (const Piece& piece : pieces.subspan(first, std::min(at_once, pieces.size() - first))) worker.read(piece);
    // Tiny ones are taken many at a time, so that threads do not fight over the counter.
    const Input& last = *pieces[first].input;
    const bool many_tiny = last.regular && last.bytes < 4096 && pieces.size() > 1024 * threads;
    at_once = many_tiny ? 32 : 1;
  }
  worker.finish();
}

}  // namespace

ThreadedPass::ThreadedPass(const SharedWork& work, std::span<const Piece> pieces, unsigned threads) {
  invariant(threads > 0, "every piece needs a thread to read it");
  const std::size_t count = std::min<std::size_t>(threads, pieces.size());
  workers_.reserve(count);
  for (std::size_t i = 0; i < count; ++i) workers_.emplace_back(work);
  std::atomic<std::size_t> next = 0;
  in_parallel(count, [&](std::size_t thread) {
    try {
      work_through(workers_[thread], pieces, next, count);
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
