#include "extract/in_order.hpp"

namespace statsreduce {
namespace {

// For each thread.
constexpr std::uint64_t kMostInMemory = 24 << 20;
constexpr std::uint64_t kMostInSpool = 256 << 20;  ///< Before it starts on a further run.

std::uint64_t size_of(const Chunk& chunk) { return chunk.bytes.size() + chunk.metadata.size(); }

template <class Work>
auto stopping_on_error(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw PassStopped{error};
  }
}

}  // namespace

template <class Condition>
void InOrder::wait_until(std::unique_lock<std::mutex>& lock, const Meter& meter, const Condition& holds) {
  // The thread that we wait for may have failed, or the user may cancel.
  while (!changed_.wait_for(lock, std::chrono::milliseconds(50), holds)) meter.throw_if_cancelled();
}

void InOrder::begin(std::size_t run, std::uint64_t offset, const Meter& meter) {
  std::unique_lock lock(mutex_);
  wait_until(lock, meter, [&] { return run == first_ || in_spool_ <= kMostInSpool * threads_; });
  runs_[run].begin = offset;
}

void InOrder::add(std::size_t run, Chunk chunk, const Meter& meter) {
  std::unique_lock lock(mutex_);
  const auto has_room = [&] { return in_memory_ + size_of(chunk) <= kMostInMemory * threads_; };
  // A slow reader of the output holds up the first run, and fills no disk with it.
  wait_until(lock, meter, [&] { return run != first_ || !is_writing_ || has_room(); });
  if (run == first_ || has_room()) {
    in_memory_ += size_of(chunk);
    runs_[run].chunks.emplace_back(std::move(chunk));
  } else {
    in_spool_ += size_of(chunk);
    lock.unlock();
    const Spooled place = stopping_on_error([&] { return spool_.put(chunk); });
    lock.lock();
    runs_[run].chunks.emplace_back(place);
  }
  write_what_is_due(lock);
}

void InOrder::end(std::size_t run, std::uint64_t offset, std::optional<Error> error) {
  std::unique_lock lock(mutex_);
  runs_[run].end = offset;
  runs_[run].error = std::move(error);
  write_what_is_due(lock);
}

void InOrder::write_what_is_due(std::unique_lock<std::mutex>& lock) {
  if (std::exchange(is_writing_, true)) return;
  for (auto first = runs_.find(first_); first != runs_.end(); first = runs_.find(first_)) {
    Run& run = first->second;
    const bool counts = run.begin == expected_;
    if (run.error && counts) throw PassStopped{*run.error};
    if (run.chunks.empty()) {
      if (!run.end) break;
      if (counts) expected_ = *run.end;
      runs_.erase(first_++);
      changed_.notify_all();
      continue;
    }
    Waiting next = std::move(run.chunks.front());
    run.chunks.pop_front();
    const Spooled* const spooled = std::get_if<Spooled>(&next);
    lock.unlock();
    const std::uint64_t size = stopping_on_error([&] {
      const Chunk chunk = spooled != nullptr ? spool_.take(*spooled) : std::get<Chunk>(std::move(next));
      if (counts) file_.append(chunk);
      return size_of(chunk);
    });
    lock.lock();
    std::uint64_t& waiting = spooled != nullptr ? in_spool_ : in_memory_;
    waiting -= size;
    changed_.notify_all();
  }
  is_writing_ = false;
  changed_.notify_all();
}

}  // namespace statsreduce
