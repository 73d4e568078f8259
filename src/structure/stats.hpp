#pragma once

#include "sketch/model/sketch.hpp"
#include "statsreduce/structure.hpp"
#include "structure/words.hpp"

// From a sample to ustat, as `StatsOptions` ask.

namespace statsreduce {

Ustat tree_stats_of(const SketchData& sketch, const StatsOptions& options);

/// Refuses options that are out of range, before the pass.
void check_for_words(const StatsOptions& options);
Ustat word_stats_of(const Outlined<WordSample>& result, const StatsOptions& options);

}  // namespace statsreduce
