#pragma once

#include <compare>
#include <vector>

#include "extract/spool.hpp"
#include "query/groups/groups.hpp"

namespace statsreduce {

/// Where a segment starts. Apart from inclusions, that is its place in the order of the documents.
struct SegmentStart {
  std::uint32_t site = 0;
  std::uint64_t input = 0;   ///< In the site's list.
  std::uint64_t offset = 0;  ///< Of its piece.
  std::uint64_t inclusions_before = 0;

  auto operator<=>(const SegmentStart&) const = default;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& site& input& offset& inclusions_before;
  }
};

/// Rows that follow each other in the output, and that one thread made.
struct Segment {
  SegmentStart start;
  std::uint64_t input_hash = 0;   ///< As an inclusion names its first input.
  std::uint64_t followed_by = 0;  ///< The input that is included at its end, or 0.
  std::uint64_t rows = 0;
  std::uint64_t rank = 0;
  std::vector<Spooled> chunks;  ///< In that rank's spool, unless they have been written.
  FirstError error;             ///< What ended it.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& start& input_hash& followed_by& rows& rank& chunks& error;
  }
};

/// Each included input comes at its inclusion.
std::vector<Segment> in_document_order(std::vector<Segment> segments);

}  // namespace statsreduce
