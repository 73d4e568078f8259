#pragma once

#include "output/style.hpp"
#include "plan/energy.hpp"

namespace statsreduce {

/// The plan beside the unsampled, full-speed one, and how to carry it out. If it is not feasible, why none is.
std::string render_plan(const Problem& problem, const Plan& plan, bool calibrated, const Style& style);

}  // namespace statsreduce
