#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "statsreduce/error.hpp"

namespace statsreduce {

/// How far this process has read. Any thread or signal handler may read and set these while a pass runs.
struct Progress {
  std::atomic<std::uint64_t> bytes_read = 0;     ///< As they are on disk, over all passes.
  std::atomic<std::uint64_t> bytes_planned = 0;  ///< Each pass adds its own, unless a pipe makes them unknown.
  std::atomic<const char*> file = nullptr;       ///< One that is being read.

  /// Set it to have the pass throw `Cancelled` at its next read. Other ranks are not told.
  std::atomic<bool> cancelled = false;
  /// Raise it to have each thread add its finished work to the checkpoint.
  std::atomic<std::uint64_t> checkpoint_requests = 0;
};

/// Hears what a command would print beside its result. It is called on rank 0, from the caller's own thread.
class STATSREDUCE_API Listener {
 public:
  virtual ~Listener() = default;

  virtual void on_pass_begin() {}
  /// Also if the pass fails.
  virtual void on_pass_end() {}
  /// Such as how much was read, and how fast.
  virtual void note(std::string_view /*text*/) {}
  /// Such as that an input was left out.
  virtual void warn(std::string_view /*text*/) {}
};

}  // namespace statsreduce
