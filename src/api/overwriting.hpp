#pragma once

#include "cluster/roster.hpp"
#include "statsreduce/collection.hpp"

namespace statsreduce {

/// For `Collection::check_output`: a slip such as `-o *.xml` must not cost a user their data.
void refuse_overwriting(const std::string& output, OutputKind kind, const Roster& inputs);

}  // namespace statsreduce
