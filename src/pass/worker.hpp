#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "pass/checkpoint.hpp"
#include "pass/read_range.hpp"

namespace statsreduce {

/// How a pass runs, whatever it computes.
struct PassPolicy {
  static constexpr std::uint64_t kNoCuts = UINT64_MAX / 4;
  std::uint64_t least_piece = 8 << 20;  ///< Of a plain file.
  bool keep_going = false;
  double checkpoint_seconds = 60;

  /// Each rank gets a stretch of the documents, and its threads take that in order, in runs. So a pass can put out what
  /// it finds in order, with little waiting. Else the costliest pieces come first.
  bool in_order = false;
  bool few_cuts = false;    ///< In order: a piece costs a read of all before it, as when lines are counted.
  bool one_thread = false;  ///< In order, and with no cuts.
};

/// What all threads that read one site have in common.
struct SharedWork {
  const Pass& pass;
  const PassSettings& settings;
  const PassPolicy& policy;
  const Checkpoint* checkpoint;
  Meter& meter;
};

/// A result that stands or falls with one range.
struct DoubtfulResult {
  ReadRange range;
  Partial result;
};

/// One thread's reading of one site. What is certain to count is merged as it goes. What may yet be thrown away, a
/// piece that starts at a guess or an input that `--keep-going` may leave out, is kept apart.
class Worker {
 public:
  explicit Worker(const SharedWork& work) : work_(work) {}

  void read(Piece piece);
  /// Ends the reading, and stores what is not yet stored.
  void finish();

  Partial certain;
  std::vector<ReadRange> certain_ranges;  ///< Those that end at a cut.
  std::vector<DoubtfulResult> doubtful;

 private:
  std::optional<Cut> read_certain(const Piece& piece);
  std::optional<Cut> read_doubtful(const Piece& piece);
  [[nodiscard]] bool is_readable(const Piece& piece) const;
  [[nodiscard]] bool checkpoint_is_due() const;
  Partial take_and_store(PieceReader& reader, const std::vector<ReadRange>& ranges) const;

  SharedWork work_;
  std::unique_ptr<PieceReader> reader_;
  std::vector<ReadRange> ranges_;  ///< What `reader_` has read.
  bool paused_ = false;            ///< The last doubtful range ended where we chose to, and not at a planned cut.
  std::chrono::steady_clock::time_point stored_at_ = std::chrono::steady_clock::now();
  std::uint64_t requests_served_ = work_.meter.progress.checkpoint_requests;
};

}  // namespace statsreduce
