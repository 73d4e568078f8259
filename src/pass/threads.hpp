#pragma once

#include <span>
#include <vector>

#include "pass/worker.hpp"

namespace statsreduce {

/// Runs a pass on the threads of one process. A piece that starts at a guessed cut counts only if the piece before it
/// confirms that cut, and that one may be another rank's. So the ranges are reported first, and merged afterwards.
class ThreadedPass {
 public:
  /// Reads all the pieces. Each thread takes the next run that is left.
  ThreadedPass(const SharedWork& work, std::span<const Piece> pieces, unsigned threads);

  /// Those that start or end at a cut, or that failed.
  [[nodiscard]] std::vector<ReadRange> ranges() const;

  /// The results that count, merged in pairs on all threads. Null if there are none.
  Partial merge(const ConfirmedRanges& confirmed) &&;

 private:
  std::vector<Worker> workers_;
};

}  // namespace statsreduce
