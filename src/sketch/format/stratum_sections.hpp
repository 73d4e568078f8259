#pragma once

#include "sketch/format/stored_sections.hpp"

// The sections of one stratum's record sample.

namespace statsreduce {

/// What the section `strata` says of one: its size, and which further sections it has.
struct StratumEntry {
  using ColumnIds = std::vector<ColumnId>;

  ByLevel<Extent> extents;
  std::vector<std::string> names;
  ColumnIds dictionaries;
  ByLevel<std::vector<ColumnIds>> blocks;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& extents& names& dictionaries& blocks;
  }
};

/// `number` is its place among the sketch's strata.
StratumEntry write_stratum(SectionWriter& file, const Stratum& stratum, std::size_t number,
                           const TableSettings& settings);

/// It reads nothing yet.
Stratum read_stratum(const std::shared_ptr<const StoredSections>& file, StratumEntry entry, std::size_t number,
                     std::uint64_t seed);

}  // namespace statsreduce
