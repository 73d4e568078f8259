#pragma once

#include <thread>

#include "statsreduce/progress.hpp"

namespace statsreduce {

/// Shows how far this rank is, for as long as it lives: a bar on a terminal, and else a line now and then.
class ProgressDisplay {
 public:
  ProgressDisplay(const Progress& progress, std::size_t ranks);

 private:
  std::jthread thread_;
};

/// The progress that the signal handlers see.
Progress& process_progress();

}  // namespace statsreduce
