#pragma once

#include <functional>

#include "sketch/model/sketch.hpp"
#include "tree/batch.hpp"

// Puts the record sample of a sketch on trees.

namespace statsreduce {

using BatchVisitor = std::function<void(const Batch&)>;

/// The kept units, with the shards in order and each included one at its inclusion.
std::vector<SampledUnit> units_in_document_order(const SketchData& sketch);

/// Visits those of the sketch's `units` that are elements.
void for_each_sampled_batch(const SketchData& sketch, std::span<const SampledUnit> units, const Projection& projection,
                            const BatchVisitor& visit);

/// One level's blocks, of all strata. Each can be read on a thread of its own.
class SampledBlocks {
 public:
  SampledBlocks(const SketchData& sketch, Level level);

  [[nodiscard]] std::size_t size() const { return blocks_.size(); }
  /// Visits the units of one block that are elements.
  void for_each_batch(std::size_t place, const Projection& projection, const BatchVisitor& visit) const;

 private:
  const SketchData& sketch_;
  SampleTables tables_;
  std::vector<std::pair<const Block*, const Vocabulary*>> blocks_;
};

/// The units that were kept as XML, one at a time, with all their nodes.
void for_each_kept_unit(const SketchData& sketch, TextNodes texts,
                        const std::function<void(const SampledUnit&, const Tree&, const UnitNodes&)>& visit);

/// For a sketch that kept everything: visits each document whole, as one unit.
void for_each_document(const SketchData& sketch, bool reads_text_nodes, const BatchVisitor& visit);

}  // namespace statsreduce
