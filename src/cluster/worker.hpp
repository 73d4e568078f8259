#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "cluster/checkpoint.hpp"
#include "cluster/job.hpp"
#include "cluster/span.hpp"

namespace statsreduce {

/// A result that stands or falls with one span.
struct DoubtfulResult {
  Span span;
  Partial result;
};

/// One thread's reading of one site. What is certain to count is merged as it goes. What may yet be thrown away, a
/// piece that starts at a guess or an input that `--keep-going` may leave out, is kept apart.
class Worker {
 public:
  Worker(const Job& job, const SiteReading& reading, const Checkpoint* checkpoint, Meter& meter);

  void read(Piece piece);
  /// Ends the reading, and stores what is not yet stored.
  void finish();

  std::optional<Partial> certain;
  std::vector<Span> certain_spans;  ///< Those that end at a cut.
  std::vector<DoubtfulResult> doubtful;

 private:
  std::optional<Cut> read_certain(const Piece& piece);
  std::optional<Cut> read_doubtful(const Piece& piece);
  [[nodiscard]] bool is_readable(const Piece& piece) const;
  [[nodiscard]] bool checkpoint_is_due() const;
  void store(const Partial& result, const std::vector<Span>& spans);

  const Job& job_;
  const SiteReading& reading_;
  const Checkpoint* checkpoint_;
  Meter& meter_;
  std::unique_ptr<PieceReader> reader_;
  std::vector<Span> spans_;  ///< What `reader_` has read.
  bool paused_ = false;      ///< The last doubtful span ended where we chose to, and not at a planned cut.
  std::chrono::steady_clock::time_point stored_at_ = std::chrono::steady_clock::now();
  std::uint64_t requests_served_ = checkpoint_requests();
};

/// Adds `other` to `into`, which may have nothing yet.
void accumulate(std::optional<Partial>& into, Partial&& other);

}  // namespace statsreduce
