#pragma once

#include <string>
#include <vector>

#include "cluster/job.hpp"

namespace statsreduce {

/// Things that a reader of any answer from this sketch should know: flaws that were read, files passed over.
std::vector<std::string> reading_notes(const SketchData& sketch);

/// How much a pass read, and what it cost.
std::string closing_summary(const JobResult& done, double seconds, std::size_t ranks);

}  // namespace statsreduce
