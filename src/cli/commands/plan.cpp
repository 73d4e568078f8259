#include "base/fail.hpp"
#include "cli/console.hpp"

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
                 asked_.calibrate);
    options.whole("--seed", "N", "Seed of the search (default 1)", {0, UINT64_MAX}, asked_.seed);
    console_.declare(options);
  }

  int run(Transport& transport) override {
    if (transport.rank() != 0) return 0;
    if (file_.empty())
      fail(Fault::usage, "name the file that describes the problem; configs/plan-join.yaml is an example");
    const EnergyPlan plan = plan_energy(file_, asked_);
    print(render_energy_plan(plan, console_.style));
    if (!plan.chosen.feasible)
      fail(Fault::usage, "{} is infeasible. The constraint is the {}.", file_, plan.why_infeasible);
    return 0;
  }

 private:
  Console console_;
  std::string file_;
  EnergyOptions asked_;
};

}  // namespace

std::unique_ptr<Command> plan_command() { return std::make_unique<PlanCommand>(); }

}  // namespace statsreduce
