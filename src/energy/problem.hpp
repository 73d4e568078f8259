#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "statsreduce/windows.hpp"

namespace statsreduce {

struct Machine {
  unsigned cores = 1;
  std::vector<double> frequencies;  ///< In GHz, rising. Costs are measured at the last.
  double idle_watts = 0;
  double static_watts = 0;   ///< Of a busy core.
  double dynamic_watts = 0;  ///< κ: of a busy core at the top frequency.
};

struct Operator {
  enum Kind {
    scan,    ///< Works on all n records, whatever the ratio.
    sketch,  ///< On the γn that are sampled: the filter, the key and the update.
    answer,  ///< On the w·d cells.
  };
  std::string name;
  Kind kind = scan;
  std::size_t source = 0;
  std::vector<std::size_t> after;  ///< Earlier operators.
  double seconds_per_item = 0;     ///< a_j, at a width of 256.
  double per_doubling = 0;         ///< What each doubling of the width adds to it, as a fraction.
  double memory_bound = 0;         ///< μ_j: the part that a lower frequency does not slow.
  double serial = 0;               ///< s_j: the part that more cores do not speed up.
};

struct PlanSource {
  std::string name;
  double records_per_second = 0;
  double passing = 1;  ///< The fraction that the filter lets through.
};

/// What to plan: a query's graph, its input rates, its constraints and a machine.
struct Problem {
  std::vector<PlanSource> sources;
  std::vector<Operator> operators;
  Machine machine;
  double window = 0, slide = 0, deadline = 0;  ///< Seconds.
  double error = 0;
  double confidence = 0.95;
  bool self_join = false;
  std::vector<double> ratios;  ///< The choices, rising.
  std::vector<std::uint32_t> widths;

  std::optional<WindowQuery> query;  ///< For the command that carries the plan out.
  std::string data;                  ///< Its source.
};

Problem read_problem(const std::string& path);

}  // namespace statsreduce
