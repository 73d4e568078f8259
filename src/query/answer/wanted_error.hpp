#pragma once

#include "query/analysis/reach.hpp"

namespace statsreduce {

/// For `--error`: says whether the answer meets it and, if not, what would. `reach` is that of a sketch.
void compare_with_wanted_error(Answer& answer, const Reach& reach);

}  // namespace statsreduce
