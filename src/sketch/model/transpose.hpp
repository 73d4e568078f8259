#pragma once

#include "sketch/model/sample_table.hpp"

// Between a level's rows, which merge, and its table.

namespace statsreduce {

/// What making a table needs beside the sample.
struct TableSettings {
  const Outline& outline;
  std::uint64_t seed = 0;
  unsigned threads = 1;
  Spare spare = Spare::lengths;
};

/// Of a settled sample. It hands over one block after the other, and returns the table's vocabulary.
std::shared_ptr<const Vocabulary> make_blocks(const RecordSample& sample, Level level, const TableSettings& settings,
                                              const std::function<void(Block&&)>& take);

/// Gives the level of an empty sample all units of the table, in its order. Throws `MalformedArchive`.
void restore_units(const SampleTable& table, Level level, RecordSample& sample);

/// What merging needs beside the table: which of its units each feature keeps, and their weights.
std::string entries_of(const RecordSample& sample, Level level, std::uint64_t seed);
/// After `restore_units`. Throws `MalformedArchive`.
void restore_entries(std::string_view entries, Level level, std::uint64_t seed, RecordSample& sample);

}  // namespace statsreduce
