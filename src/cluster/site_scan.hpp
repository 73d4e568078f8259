#pragma once

#include "cluster/job.hpp"

namespace statsreduce {

/// This rank's part of reading one site. Collective over `team`, which is a lone transport if the site has one rank.
/// A rank that is in no team while others are takes part with `site` = `kNoSite`.
constexpr std::size_t kNoSite = SIZE_MAX;
Partial scan_site(const Job& job, const Pass& pass, const Roster& roster, std::size_t site, std::size_t rank,
                  Transport& team, Costs& costs);

}  // namespace statsreduce
