#include "base/fail.hpp"
#include "cli/console.hpp"
#include "output/energy_plan.hpp"
#include "plan/calibrate.hpp"

namespace statsreduce {
namespace {

class PlanCommand final : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"plan",
            "Find the ratios, cores and frequencies of least energy for a window query",
            {"statsreduce plan configs/plan-join.yaml", "statsreduce plan my-plan.yaml --calibrate"}};
  }

  void declare(Options& options) override {
    options.text("FILE", "", "The query's operators, input rates, deadline, error bound and machine (YAML)", file_);
    options.flag("--calibrate", "Time the real operators here, on the file's source, and plan with those costs",
                 calibrate_);
    options.whole("--seed", "N", "Seed of the search (default 1)", 0, UINT64_MAX,
                  [this](std::uint64_t n) { seed_ = n; });
    console_.declare(options);
  }

  int run(Transport& transport) override {
    if (transport.rank() != 0) return 0;
    if (file_.empty())
      fail(Fault::usage, "name the file that describes the problem; configs/plan-join.yaml is an example");
    Problem problem = read_problem(file_);
    if (calibrate_) calibrate(problem);
    const Plan plan = anneal(problem, seed_);
    print(render_plan(problem, plan, calibrate_, console_.style));
    if (!assess(problem, plan).feasible())
      fail(Fault::usage, "{} is infeasible. The constraint is the {}.", file_, explain_infeasibility(problem, plan));
    return 0;
  }

 private:
  Console console_;
  std::string file_;
  bool calibrate_ = false;
  std::uint64_t seed_ = 1;
};

}  // namespace

std::unique_ptr<Command> plan_command() { return std::make_unique<PlanCommand>(); }

}  // namespace statsreduce
