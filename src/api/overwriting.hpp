#pragma once

#include "cluster/roster.hpp"
#include "statsreduce/collection.hpp"

namespace statsreduce {

/// For `Collection::check_output`: a slip such as `-o *.xml` must not cost a user their data.
void refuse_overwriting(const std::string& output, OutputKind kind, const Roster& inputs);

/// For a folder that is to be replaced.
void refuse_folder_of_inputs(const std::string& folder, const Roster& inputs);

}  // namespace statsreduce
