#pragma once

#include "sketch/model/sample_table.hpp"

// Between a level's rows, which merge, and its table.

namespace statsreduce {

/// Of a settled sample.
SampleTable table_of(const RecordSample& sample, Level level, const Outline& outline, std::uint64_t seed,
                     unsigned threads);

/// Gives the level of an empty sample all units of the table, in its order. Throws `MalformedArchive`.
void restore_units(const SampleTable& table, Level level, RecordSample& sample);

/// What merging needs beside the table: which of its units each feature keeps, and their weights.
std::string entries_of(const RecordSample& sample, Level level, std::uint64_t seed);
/// After `restore_units`. Throws `MalformedArchive`.
void restore_entries(std::string_view entries, Level level, std::uint64_t seed, RecordSample& sample);

}  // namespace statsreduce
