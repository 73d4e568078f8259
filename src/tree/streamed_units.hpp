#pragma once

#include "outline/unit_reader.hpp"
#include "tree/unit_tree.hpp"

namespace statsreduce {

/// Puts each unit of a pass on a tree as it streams by, below the same contexts that a sketch would keep.
class StreamedUnits {
 public:
  /// `parents` is an outline of the sites that have children: it says below what an included shard stands.
  StreamedUnits(const UnitReader& reader, const Outline& parents, Tree::Texts texts)
      : reader_(reader), parents_(parents), tree_(texts) {}

  /// For the unit that the reader has just given.
  UnitNodes place(const Unit& unit);
  [[nodiscard]] const Tree& tree() const { return tree_.tree(); }

 private:
  const UnitReader& reader_;
  const Outline& parents_;
  UnitTree tree_;
};

}  // namespace statsreduce
