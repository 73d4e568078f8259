#pragma once

#include <vector>

#include "cluster/roster.hpp"

namespace statsreduce {

/// For each member of a team, the members that send to it, in the order to receive them: first within a host, then
/// within a switch, and so on, pairing up at each level. With `linear`, a line that is reduced from both ends.
std::vector<std::vector<std::size_t>> team_tree(const Roster& roster, const std::vector<std::size_t>& team,
                                                bool linear);

}  // namespace statsreduce
