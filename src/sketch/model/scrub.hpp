#pragma once

#include <string>
#include <vector>

#include "outline/dropped.hpp"
#include "sketch/model/sketch.hpp"

// Takes what `--drop` names out of every part of a sketch, and leaves its counts and lengths. A pass keeps most of it
// out to begin with. But only the composed tree shows what lies below a dropped element of another file.

namespace statsreduce {

/// The summary, the features, the distinct values, the DTDs' defaults, and the reasons why inputs were left out.
void scrub_outline(SketchData& sketch, const DropRule& rule);

/// The records and nodes of a complete sketch. Units that were kept only for a dropped value go.
void scrub_samples(SketchData& sketch, const DropRule& rule);

/// Each `--drop` that names nothing in the collection, and may be misspelt.
std::vector<std::string> unmatched_drops(const SketchData& sketch);

}  // namespace statsreduce
