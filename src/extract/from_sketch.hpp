#pragma once

#include "extract/chunks.hpp"
#include "query/analysis/reach.hpp"
#include "sketch/model/sketch.hpp"

namespace statsreduce {

/// The sample's rows, each with its weight. `schema` gives the columns, and may be the sketch itself.
Extracted extract_sample(const Extraction& extraction, const SketchData& sketch, const Outline& schema,
                         const ChunkFile::Write& write);

}  // namespace statsreduce
