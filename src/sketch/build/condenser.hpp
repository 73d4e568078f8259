#pragma once

#include <deque>
#include <vector>

#include "outline/dropped.hpp"
#include "sketch/build/record_tokens.hpp"
#include "sketch/model/record_sample.hpp"
#include "xml/decode.hpp"

namespace statsreduce {

/// What one transition, with the value before it, adds to a row.
struct CondensingSteps {
  enum class Value : std::uint8_t { attribute, leaf, beside_children };
  struct Tag {
    enum Kind : std::uint8_t { start, end_of_branch, end_of_blank_leaf };
    Kind kind = start;
    NameId name = 0;
    std::uint32_t op = 0;
    std::uint32_t blanks = 0;  ///< Characters between it and the tag before.
  };

  Value value = Value::beside_children;
  bool is_dropped = false;
  NameId attribute = 0;
  std::vector<Tag> tags;  ///< Without the end of a leaf, which comes with its value.
};

/// Turns records on the tape into the rows of sketch/model/cells.hpp.
class Condenser {
 public:
  Condenser(RecordSample& sample, const DropRule& drop) : sample_(sample), drop_(drop) {}

  /// Lists its names. Their number can end the condensed levels, and so must not depend on what is sampled.
  void prepare(Transition& transition);
  /// All transitions are then prepared anew.
  void forget() { steps_.clear(); }

  struct Row {
    std::string_view bytes;  ///< Until the next call.
    std::uint32_t cost = 0;
  };
  Row condense(Level level, const RecordTokens& record);

 private:
  template <Level Kept>
  class Writer;

  const CondensingSteps& learn(Transition& transition, const char* markup);

  RecordSample& sample_;
  const DropRule& drop_;
  std::deque<CondensingSteps> steps_;
  CellBuffer row_;
  std::vector<std::uint64_t> starts_;  ///< For each open element, the characters before it.
  std::string scratch_;
};

}  // namespace statsreduce
