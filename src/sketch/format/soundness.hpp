#pragma once

#include <cstdint>
#include <vector>

#include "sketch/model/sketch.hpp"

namespace statsreduce {

/// Checks that the parts of a loaded sketch fit together, so that no later code has to doubt it. Each part has checked
/// itself. It keeps what it needs of the sketch, because a sample may be loaded long after. It throws `ReadError`.
class Soundness {
 public:
  /// A part, as in a checkpoint, may still wait for other pieces and sites.
  enum class Of { whole, part };

  /// Checks all but the samples.
  Soundness(const SketchData& sketch, Of of);

  void check(const UnitList& units, const Contexts& contexts, const Extent& of_level) const;
  void check(const KeptUnit& unit, const Contexts& contexts) const;
  void check(const NodeSample& nodes) const;

 private:
  void check_shard(std::uint64_t shard) const;

  std::vector<std::uint64_t> shards_;  ///< Sorted.
  std::uint32_t depth_;
  Of of_;
};

}  // namespace statsreduce
