#pragma once

#include "energy/problem.hpp"
#include "statsreduce/energy.hpp"

namespace statsreduce {

/// Searches for the plan of least energy, and sets it beside the one at full speed.
EnergyPlan solve(const Problem& problem, std::uint64_t seed);

}  // namespace statsreduce
