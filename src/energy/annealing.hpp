#pragma once

#include <string>
#include <vector>

#include "energy/problem.hpp"

namespace statsreduce {

/// A choice for each variable, as an index into its options.
struct Plan {
  std::vector<std::size_t> ratios;  ///< By source.
  std::size_t width = 0;
  std::vector<std::size_t> extra_cores, frequencies;  ///< By operator. Each has one core, and these more.
};

/// What the model says of a plan.
struct Assessment {
  std::vector<double> seconds;  ///< By operator.
  double joules = 0;            ///< For one window. Modelled, not measured.
  double longest_path = 0;
  double slowest = 0;
  double cores = 0;
  double error = 0;
  double violation = 0;  ///< The sum of the constraints' relative violations.

  [[nodiscard]] bool feasible() const { return violation == 0; }
};

/// t_j = m_j·a_j(w)·(μ_j + (1 − μ_j)/f_j)·(s_j + (1 − s_j)/c_j), and E = P_idle·window + Σ c_j·t_j·(P_static + κ·f_j³).
Assessment assess(const Problem& problem, const Plan& plan);

/// Simulated annealing. Gives the cheapest feasible plan that it met or, if it met none, the least infeasible.
Plan anneal(const Problem& problem, std::uint64_t seed);

/// No sampling, top frequency, the narrowest sketch that meets the error, and all cores where they help most.
Plan full_speed_plan(const Problem& problem);

/// Which constraints cannot be met, and how near the best plan for each comes.
std::string explain_infeasibility(const Problem& problem, const Plan& closest);

/// `stream` runs all operators in the same threads. This is the plan as it runs: all have the most cores and the
/// highest frequency that any has.
Plan as_run(Plan plan);

}  // namespace statsreduce
