#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "cluster/roster.hpp"
#include "pass/worker.hpp"

namespace statsreduce {

/// One pass over all of a topology's shards.
struct Job {
  Topology topology;
  PassSettings settings;  ///< What all sites have in common.
  PassPolicy policy;
  bool linear = false;     ///< Reduce a team as a line, from both ends.
  std::string checkpoint;  ///< A folder, or empty.
  Progress* progress = nullptr;
};

/// What a job cost. It is gathered along the same edges as the results.
struct Costs {
  double slowest_seconds = 0;
  std::size_t slowest_rank = 0;
  std::uint64_t resumed_parts = 0;
  std::uint64_t messages = 0;
  std::uint64_t message_bytes = 0;
  std::uint64_t largest_message = 0;
  double slowest_merge_seconds = 0;

  void add(const Costs& other);
};

template <class Result>
struct JobResult {
  std::optional<Result> result;  ///< On rank 0.
  Costs costs;
};

/// Collective. Every rank reads its assignments, and the results merge along the topology up to rank 0.
JobResult<Partial> run_any_job(const Job& job, const Pass& pass, const Roster& roster, Transport& transport);

template <PassResult Result>
JobResult<Result> run_job(const Job& job, const PassOf<Result>& pass, const Roster& roster, Transport& transport) {
  JobResult<Partial> done = run_any_job(job, pass, roster, transport);
  if (!done.result) return {std::nullopt, done.costs};
  return {std::move(Boxed<Result>::unbox(**done.result)), done.costs};
}

}  // namespace statsreduce
