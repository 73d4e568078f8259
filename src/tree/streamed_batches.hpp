#pragma once

#include "outline/unit_reader.hpp"
#include "tree/batch.hpp"

namespace statsreduce {

/// The consumer of a pass that evaluates expressions. It makes batches straight from the scanner's tape, below the same
/// contexts that a sketch would keep, so nothing is tokenized twice.
class StreamedBatches : public UnitConsumer {
 public:
  /// `parents` is an outline of the sites that have children: it says below what an included shard stands.
  StreamedBatches(UnitReader& reader, const Outline& parents, Projection projection);

  void on_unit(const Unit& unit) override;
  void on_small_records(std::span<const SmallRecord> records, const Splitter& splitter) override;
  void on_batch_end(std::uint64_t bytes, std::size_t tokens) override;

 protected:
  /// Gets the units in document order. The batch and its texts last only for this call.
  virtual void on_batch(const Batch& batch) = 0;
  /// Hands over the units so far.
  void end_batch();

  [[nodiscard]] const UnitReader& reader() const { return reader_; }

 private:
  void go_under_containers();

  const UnitReader& reader_;
  const Outline& parents_;
  const Projection projection_;
  Shredder shredder_{projection_};
  BatchBuilder builder_{projection_, Batch::Source::xml};
  // Records wait on the tape, because the scanner's window may yet move.
  std::vector<Shredder::Ops> waiting_;
  std::vector<std::uint64_t> offsets_;
  std::vector<BatchBuilder::PlacedAncestor> containers_;  ///< As last seen. Their lines cannot be found again later.
};

}  // namespace statsreduce
