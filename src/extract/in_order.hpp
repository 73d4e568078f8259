#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <variant>

#include "extract/chunks.hpp"
#include "extract/spool.hpp"
#include "input/byte_source.hpp"

namespace statsreduce {

/// Ends a pass at once, whatever piece it comes from. An `Error` in a doubtful piece would only be put aside.
struct PassStopped {
  Error error;
};

/// Writes the chunks of one process's runs in their order, while the threads go on reading. The first unfinished run
/// goes straight to the file; later ones wait, in memory or in the spool. A run that began at a wrong guess is thrown
/// away, since the one before it read on. Each member may throw `PassStopped`.
class InOrder {
 public:
  InOrder(ChunkFile& file, Spool& spool, unsigned threads) : file_(file), spool_(spool), threads_(threads) {}

  /// `offset` is within the run's first input. It waits while too much is waiting already.
  void begin(std::size_t run, std::uint64_t offset, const Meter& meter);
  void add(std::size_t run, Chunk chunk, const Meter& meter);
  /// `offset` is where it stopped, or 0 at the end of an input.
  void end(std::size_t run, std::uint64_t offset, std::optional<Error> error);

 private:
  using Waiting = std::variant<Chunk, Spooled>;
  struct Run {
    std::uint64_t begin = 0;
    std::deque<Waiting> chunks;
    std::optional<std::uint64_t> end;
    std::optional<Error> error;
  };

  void write_what_is_due(std::unique_lock<std::mutex>& lock);
  template <class Condition>
  void wait_until(std::unique_lock<std::mutex>& lock, const Meter& meter, const Condition& holds);

  ChunkFile& file_;
  Spool& spool_;
  const unsigned threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::size_t, Run> runs_;
  std::size_t first_ = 0;       ///< The run whose turn it is.
  std::uint64_t expected_ = 0;  ///< Where the next run that counts begins.
  bool is_writing_ = false;     ///< One thread at a time, without the lock.
  std::uint64_t in_memory_ = 0, in_spool_ = 0;
};

}  // namespace statsreduce
