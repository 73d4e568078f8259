#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "cluster/roster.hpp"

namespace statsreduce {

/// A stretch of an input that is still to be read, or that one thread is to read.
struct Share {
  std::size_t input = 0;  ///< In the site's list.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::size_t rank = 0;
  bool from_cut = false;  ///< A cut has to be found near `begin`.
};

/// Shares out `work` among the threads of a site's team, so that they finish together. Whole inputs go to the least
/// loaded thread, largest first; then the large plain ones are poured in to level the loads. No piece is
/// smaller than `least_piece`.
std::vector<Share> share_out(const Roster& roster, const SiteRoster& site, std::vector<Share> work,
                             std::uint64_t least_piece);

double cost_of(const SiteRoster& site, const Share& share);

/// Small inputs count as equal and keep their order, which is that of their folders.
void sort_costliest_first(const SiteRoster& site, std::vector<Share>& shares);

/// Each of a site's inputs, whole.
std::vector<Share> all_work(const SiteRoster& site);

}  // namespace statsreduce
