#pragma once

#include "pass/pass.hpp"
#include "validate/faults.hpp"

namespace statsreduce {

/// `validate --exact`: every node, as it streams by. `parents` is an outline of the sites that have children, and must
/// outlive the pass.
PassOf<Outlined<Faults>> validation_pass(const Outline& parents);

}  // namespace statsreduce
