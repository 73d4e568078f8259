#pragma once

#include <memory>

#include "query/unit_tree.hpp"
#include "sketch/outliner.hpp"

namespace statsreduce {

/// A pass that puts each unit on a tree as it streams by, below the same contexts that a sketch would keep.
class StreamedUnits : public Outliner {
 public:
  /// `leaves` is an outline of the sites that have children: it says below what an included shard stands.
  StreamedUnits(const SiteReading& reading, const SketchData& leaves, Tree::Texts texts)
      : Outliner(reading), tree_(texts), leaves_(leaves) {}

 protected:
  Owned place(const Unit& unit);
  [[nodiscard]] const Tree& tree() const { return tree_.tree(); }

 private:
  UnitTree tree_;
  const SketchData& leaves_;
};

/// The first pass for a composed tree: reads only sites that have children, to find their leaves.
std::unique_ptr<PieceReader> make_leaf_finder(const SiteReading& reading);

}  // namespace statsreduce
