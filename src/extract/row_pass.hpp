#pragma once

#include <atomic>
#include <map>

#include "columns/slices.hpp"
#include "extract/in_order.hpp"
#include "extract/segments.hpp"
#include "pass/pass.hpp"

// The passes of an extraction.

namespace statsreduce {

/// What the threads of one rank share.
struct RowTarget {
  Spool& spool;
  InOrder* in_order = nullptr;  ///< If null, all chunks go to the spool, to be put in order after the pass.
  std::uint64_t rank = 0;
  std::uint64_t most_rows = UINT64_MAX;          ///< Of one segment.
  std::map<SegmentStart, std::uint64_t> quotas;  ///< For those that may have fewer.
  std::atomic<std::uint64_t> rows = 0;           ///< So far, confirmed or not.
};

struct RowFindings {
  std::vector<Segment> segments;
  std::vector<ConversionLog> conversions{1};
  Notes notes;

  void merge(RowFindings&& other);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& segments& conversions& notes;
  }
};

/// Needs a policy that reads in order. `parents` is an outline of the sites that have children. All arguments must
/// outlive the pass.
PassOf<Outlined<RowFindings>> row_pass(const ExtractPlan& plan, const Outline& parents, RowTarget& target);

/// For each column that may have several values in one row, whether it has.
struct SeveralValues {
  Truths by_column;

  void add(const ExtractPlan& plan, const Batch& batch);
  void merge(SeveralValues&& other);
  /// Makes those columns lists.
  void settle(ExtractPlan& plan) const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& by_column;
  }
};

PassOf<Outlined<SeveralValues>> several_values_pass(const ExtractPlan& plan, const Outline& parents);

}  // namespace statsreduce
