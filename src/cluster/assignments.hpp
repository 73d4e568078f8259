#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "cluster/roster.hpp"
#include "pass/worker.hpp"

namespace statsreduce {

/// A stretch of an input that is still to be read, or that one thread is to read.
struct Assignment {
  std::size_t input = 0;  ///< In the site's list.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::size_t rank = 0;
  bool from_cut = false;  ///< A cut has to be found near `begin`.
};

/// Divides `work` among the threads of a site's team, so that they finish together. Whole inputs go to the least
/// loaded thread, largest first; then the large plain ones are poured in to level the loads. No piece is
/// smaller than the policy's least. If that reads in order, each rank gets one stretch instead, in small pieces.
std::vector<Assignment> assign_work(const Roster& roster, const SiteRoster& site, std::vector<Assignment> work,
                                    const PassPolicy& policy);

double cost_of(const SiteRoster& site, const Assignment& assignment);

/// Small inputs count as equal and keep their order, which is that of their folders.
void sort_costliest_first(const SiteRoster& site, std::vector<Assignment>& assignments);

/// Says which of one rank's pieces, in their final order, make a run.
void form_runs(std::span<Piece> pieces, const PassPolicy& policy, unsigned threads);

/// Each of a site's inputs, whole.
std::vector<Assignment> all_work(const SiteRoster& site);

/// What `parts` leave to be read. Adds the cuts at which they start and end to `cuts`, by input.
std::vector<Assignment> work_left(const SiteRoster& site, const std::vector<StoredPart>& parts,
                                  std::map<std::size_t, std::vector<Cut>>& cuts);

}  // namespace statsreduce
