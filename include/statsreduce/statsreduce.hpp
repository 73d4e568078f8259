#pragma once

// The library: all that the commands do, without MPI. docs/library.md is its guide.
// Every function throws `Error` for what a user can cause.

#include <string>
#include <vector>

#include "statsreduce/collection.hpp"
#include "statsreduce/energy.hpp"
#include "statsreduce/error.hpp"
#include "statsreduce/example.hpp"
#include "statsreduce/extract.hpp"
#include "statsreduce/options.hpp"
#include "statsreduce/query.hpp"
#include "statsreduce/query_file.hpp"
#include "statsreduce/render.hpp"
#include "statsreduce/sketch.hpp"

namespace statsreduce {

/// Short for `Collection::query_exactly`.
STATSREDUCE_API Answer query_exactly(const std::vector<std::string>& sources, const Query& query,
                                     const ReadOptions& read = {});

}  // namespace statsreduce
