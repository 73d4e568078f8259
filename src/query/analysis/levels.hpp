#pragma once

#include "outline/outline.hpp"
#include "query/analysis/places.hpp"
#include "sketch/model/level.hpp"

// Which level of a sketch has what a query reads, by the summary.

namespace statsreduce {

/// For the values at a place.
Level level_of_values(const PathIndex& index, const Place& place, Wanted wanted);

/// For the text nodes in a path, whatever is read of them.
Level level_of_text_nodes(const PathIndex& index, PathId path, const Outline& outline);

/// For the values of all attributes whose `@name` passes the test, wherever they stand.
Level level_of_attributes(const PathIndex& index, bool (*is_wanted)(std::string_view name));

}  // namespace statsreduce
