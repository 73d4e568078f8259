#pragma once

#include "columns/evaluator.hpp"

namespace statsreduce {

/// Reads the keys of a few records from their own bytes, so that the many that are not sampled need no nodes for
/// theirs.
class LateKeys {
 public:
  /// Whether the key needs nothing but the record's own bytes, and no value can make it fail.
  static bool can_read(const Expression& key);

  /// The key must outlive it.
  explicit LateKeys(const Expression& key);

  /// One row for each of those elements of `batch`, of which none is a container. The texts last as long as `keeper`.
  Texts read(const Batch& batch, std::span<const NodeId> records, Evaluator& keeper);

 private:
  const Expression& key_;
  Projection projection_;
  TextShredder shredder_{projection_};
  Batch records_;
};

}  // namespace statsreduce
