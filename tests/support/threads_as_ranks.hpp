#pragma once

#include <set>

#include "support/sketching.hpp"

namespace statsreduce::test {

struct ClusterRun {
  SketchData sketch;
  Costs costs;
  std::set<std::pair<std::size_t, std::size_t>> edges;  ///< From and to, of every sketch that was sent.
};

/// Runs `work` on ranks that are threads of this process.
void on_ranks(std::size_t ranks, const std::function<void(Transport&)>& work);

/// Runs a job on ranks that are threads of this process. `host_of` names each rank's host.
ClusterRun run_on_ranks(const SketchJob& job, std::size_t ranks, unsigned threads = 1,
                        const std::function<std::string(std::size_t)>& host_of = {});

}  // namespace statsreduce::test
