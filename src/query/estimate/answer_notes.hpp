#pragma once

#include <span>

#include "query/analysis/reach.hpp"
#include "query/groups/groups.hpp"

// What an answer must say beside its rows, so that nothing is left out or misread in silence.

namespace statsreduce {

/// Says how many values the options skipped. Refuses an answer for which they skipped all of an expression's, or left
/// it open what a point means. With `complete`, the logs have seen every value.
void note_conversions(std::span<const ConversionLog> logs, const Reach& reach, bool complete, Answer& answer);

/// Says where the query may not mean what it seems to, and what it could not see.
void note_pitfalls(const Reach& reach, bool complete, Answer& answer);

}  // namespace statsreduce
