#pragma once

#include <deque>
#include <vector>

#include "scan/automaton.hpp"
#include "sketch/model/sample_table.hpp"
#include "tree/projection.hpp"
#include "tree/tree.hpp"

namespace statsreduce {

/// Puts the condensed records of one block on a tree, one after the other. It loads only the columns of names that
/// the projection may keep. A damaged block is a `MalformedArchive`.
class CondensedReader {
 public:
  /// The block and the vocabulary must outlive the nodes, as must this.
  CondensedReader(const Block& block, const Vocabulary& vocabulary, const Projection& projection);

  /// Adds the next below the tree's open element.
  void add_record(Tree& tree);

 private:
  struct Name {
    const Path* path = nullptr;      ///< With just this name. Null if it is not wanted.
    ColumnReader* column = nullptr;  ///< Null if no wanted name has it.
    Node::Kind kind = Node::element;
  };
  class Cursor;

  Automaton paths_;
  std::vector<Name> names_;
  std::map<ColumnId, ColumnReader> columns_;
  ByteReader structure_;
  std::vector<NameId> open_names_;
  bool has_text_nodes_;
};

}  // namespace statsreduce
