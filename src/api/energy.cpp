#include "statsreduce/energy.hpp"

#include "api/window_job.hpp"
#include "energy/calibrate.hpp"
#include "energy/planner.hpp"

namespace statsreduce {
namespace {

std::uint64_t run_windows(const WindowQuery& query, const std::string& file, unsigned threads) {
  OpenCollection collection({file}, {.read = {threads}});
  WindowJob job(query, 1);
  job.run(collection);
  return job.records[0] + job.records[1];
}

}  // namespace

EnergyPlan plan_energy(const std::string& file, const EnergyOptions& options) {
  Problem problem = read_problem(file);
  if (options.calibrate) calibrate(problem, run_windows);
  EnergyPlan plan = solve(problem, options.seed);
  plan.calibrated = options.calibrate;
  return plan;
}

}  // namespace statsreduce
