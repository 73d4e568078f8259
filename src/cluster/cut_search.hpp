#pragma once

#include <map>
#include <vector>

#include "cluster/assignments.hpp"
#include "scan/cuts.hpp"

namespace statsreduce {

/// The cut that was found for an assignment, by input name and the assignment's `begin`.
using FoundCuts = std::map<std::pair<std::string, std::uint64_t>, Cut>;

/// Collective. Each rank looks for the cuts of its own assignments: by guessing where that is safe enough, and else
/// after a structure-only pass, which all take part in. An assignment with no cut is read by the piece before it.
FoundCuts find_cuts(const SiteRoster& site, const std::vector<Assignment>& assignments, const UnitRule& rule,
                    std::size_t rank, unsigned threads, Transport& team);

}  // namespace statsreduce
