#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "statsreduce/error.hpp"

// The way to run a window query that takes least energy. docs/streams.md has the model and the file's keys.

namespace statsreduce {

struct EnergyOptions {
  bool calibrate = false;  ///< Time the real operators here, on the file's source.
  std::uint64_t seed = 1;
};

/// A choice of ratios, width, cores and frequencies, with what the model says of it for one window.
struct Schedule {
  struct Ratio {
    std::string source;
    double ratio = 1;
  };
  struct Operator {
    std::string name;
    std::size_t cores = 1;
    double ghz = 0;
    double seconds = 0;
    double nanoseconds = 0, per_doubling = 0, serial = 0;  ///< Its costs, as given or as measured.
  };

  bool feasible = false;
  double joules = 0, joules_above_idle = 0;  ///< Modelled, not measured.
  double seconds = 0;                        ///< The response time.
  double error = 0;
  double cores = 0;
  std::uint32_t width = 0;
  std::vector<Ratio> ratios;
  std::vector<Operator> operators;
};

struct EnergyPlan {
  struct Limits {
    double slide = 0, deadline = 0;  ///< Seconds.
    double error = 0;
    unsigned cores = 0;
  };

  Schedule chosen;  ///< If none is feasible, the nearest.
  Schedule full_speed;
  Limits limits;
  std::string why_infeasible;
  bool calibrated = false;

  /// The command that carries it out, and its options for sbatch. It runs all operators in the same threads.
  std::string command, sbatch;
  double command_seconds = 0, command_seconds_at_top_frequency = 0;
};

STATSREDUCE_API EnergyPlan plan_energy(const std::string& file, const EnergyOptions& options = {});

}  // namespace statsreduce
