#include "energy/planner.hpp"

#include <fmt/format.h>

#include <numeric>

#include "base/text.hpp"
#include "energy/annealing.hpp"

namespace statsreduce {
namespace {

Schedule schedule_of(const Problem& problem, const Plan& plan) {
  const Assessment assessed = assess(problem, plan);
  Schedule schedule{.feasible = assessed.feasible(),
                    .joules = assessed.joules,
                    .joules_above_idle = assessed.joules - problem.machine.idle_watts * problem.window,
                    .seconds = assessed.longest_path,
                    .error = assessed.error,
                    .cores = assessed.cores,
                    .width = problem.widths[plan.width]};
  for (std::size_t i = 0; i < plan.ratios.size(); ++i)
    schedule.ratios.push_back({problem.sources[i].name, problem.ratios[plan.ratios[i]]});
  for (std::size_t j = 0; j < problem.operators.size(); ++j) {
    const Operator& costs = problem.operators[j];
    schedule.operators.push_back({costs.name, 1 + plan.extra_cores[j], problem.machine.frequencies[plan.frequencies[j]],
                                  assessed.seconds[j], costs.seconds_per_item * 1e9, costs.per_doubling, costs.serial});
  }
  return schedule;
}

double total_seconds(const Problem& problem, const Plan& plan) {
  const std::vector<double> seconds = assess(problem, plan).seconds;
  return std::accumulate(seconds.begin(), seconds.end(), 0.0);
}

void add_command(const Problem& problem, const Plan& chosen, EnergyPlan& result) {
  Plan plan = as_run(chosen);
  const std::size_t threads = 1 + plan.extra_cores[0];
  WindowQuery query = problem.query.value_or(WindowQuery{.window = fmt::format("{}s", problem.window)});
  for (std::size_t i = 0; i < plan.ratios.size(); ++i) query.sides[i].ratio = problem.ratios[plan.ratios[i]];
  query.width = problem.widths[plan.width];
  const std::string source = problem.query ? shell_word(problem.data) : "SOURCE QUERY-OPTIONS";
  result.command = fmt::format("statsreduce stream {} {} --threads {}", source, as_options(query), threads);
  result.sbatch = fmt::format("--cpus-per-task={} --cpu-freq={:.0f}", threads,
                              problem.machine.frequencies[plan.frequencies[0]] * 1e6);
  result.command_seconds = total_seconds(problem, plan);
  std::ranges::fill(plan.frequencies, problem.machine.frequencies.size() - 1);
  result.command_seconds_at_top_frequency = total_seconds(problem, plan);
}

}  // namespace

EnergyPlan solve(const Problem& problem, std::uint64_t seed) {
  const Plan plan = anneal(problem, seed);
  EnergyPlan result{.chosen = schedule_of(problem, plan),
                    .full_speed = schedule_of(problem, full_speed_plan(problem)),
                    .limits = {problem.slide, problem.deadline, problem.error, problem.machine.cores}};
  if (!result.chosen.feasible) result.why_infeasible = explain_infeasibility(problem, plan);
  add_command(problem, plan, result);
  return result;
}

}  // namespace statsreduce
