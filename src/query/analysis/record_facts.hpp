#pragma once

#include <optional>

#include "query/analysis/places.hpp"
#include "sketch/model/sketch.hpp"
#include "statistics/interval.hpp"

// What `WithinRecords` says of a query's places.

namespace statsreduce {

/// Of `seconds(later) - seconds(earlier)`, for two nodes of one record.
std::optional<Range> time_gap(const SketchData& sketch, const PathIndex& index, const Places& later,
                              const Places& earlier);

/// The text X, if the condition says that an element of this path is `<key>X</key>`, or stands just after that.
std::string key_element_of(const Expression& condition, const PathIndex& index, PathId path);

/// All that is known of what follows a place's `key_element`, if it has one.
std::optional<WithinRecords::AfterKey> after_key(const SketchData& sketch, const PathIndex& index, const Place& place);

/// Whether a step from a `<key>` can select only the element just after it.
bool selects_next_after_key(const SketchData& sketch, const PathIndex& index, const PathStep& step, const Place& key);

}  // namespace statsreduce
