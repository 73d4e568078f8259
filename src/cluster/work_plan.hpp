#pragma once

#include <string>

#include "cluster/job.hpp"

namespace statsreduce {

/// The tree, who reads what, and how many bytes.
std::string describe_plan(const Job& job, const Roster& roster);

}  // namespace statsreduce
