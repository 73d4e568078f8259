#pragma once

#include "extract/chunks.hpp"

// What the user should know of the rows.

namespace statsreduce {

/// What the options did to the values, which records the base leaves out, and where the expressions seem not to say
/// what was meant. `complete` says that every unit was read.
void note_reading(const ExtractPlan& plan, const ConversionLog& conversions, const Reach& reach, bool complete,
                  Notes& notes);

/// What was written, with the plan's notes and these.
Extracted outcome_of(const ExtractPlan& plan, std::uint64_t rows, const Notes& notes);

}  // namespace statsreduce
