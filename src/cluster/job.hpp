#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "cluster/roster.hpp"
#include "sketch/pass.hpp"

namespace statsreduce {

/// What a rank has to read, for a progress display. Any thread may look.
struct Progress {
  Meter meter;
  std::atomic<std::uint64_t> planned_bytes = 0;  ///< 0 if a pipe makes that unknown.
};

/// One pass over all of a topology's shards.
struct Job {
  Topology topology;
  SiteReading reading;  ///< What all sites have in common.
  MakeReader make_reader;

  static constexpr std::uint64_t kNoCuts = UINT64_MAX / 4;
  std::uint64_t least_piece = 8 << 20;  ///< Of a plain file.
  bool linear = false;                  ///< Reduce a team as a line, from both ends.
  bool keep_going = false;
  std::string checkpoint;  ///< A folder, or empty.
  double checkpoint_seconds = 60;
  Progress* progress = nullptr;
};

/// What a job cost. It is gathered along the same edges as the sketches.
struct Costs {
  double slowest_seconds = 0;
  std::size_t slowest_rank = 0;
  std::uint64_t resumed_parts = 0;
  std::uint64_t messages = 0;
  std::uint64_t message_bytes = 0;
  std::uint64_t largest_message = 0;
  double slowest_merge_seconds = 0;

  void add(const Costs& other);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& slowest_seconds& slowest_rank& resumed_parts& messages& message_bytes& largest_message&
        slowest_merge_seconds;
  }
};

struct JobResult {
  Partial result;  ///< On rank 0; empty elsewhere.
  Costs costs;
};

/// Collective. Every rank reads its shares, and the results merge along the topology up to rank 0.
JobResult run_job(const Job& job, const Roster& roster, Transport& transport);

/// Joins two results of one site.
void merge(Partial& into, Partial&& other);

}  // namespace statsreduce
