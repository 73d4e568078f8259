#include <fmt/core.h>

#include "energy/annealing.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"

namespace statsreduce::test {
namespace {

/// The paper's graph: two scans, two sketches and their join.
Problem random_problem(Random& random) {
  const auto between = [&](double low, double high) { return low * std::pow(high / low, random.uniform()); };
  Problem problem{.machine = {7, {1.2, 2.0, 3.0}, between(1, 30), between(0.3, 3), between(2, 10)},
                  .window = 60,
                  .slide = between(3, 30),
                  .deadline = between(2, 30),
                  .error = between(0.01, 0.1),
                  .ratios = {0.01, 0.05, 0.2, 1},
                  .widths = {64, 512, 4096}};
  for (std::size_t source = 0; source < 2; ++source) {
    problem.sources.push_back({"", between(2e4, 4e5), between(0.2, 1)});
    problem.operators.push_back(
        {"scan", Operator::scan, source, {}, between(50e-9, 300e-9), 0, between(0.05, 0.5), between(0.01, 0.3)});
    problem.operators.push_back({"sketch",
                                 Operator::sketch,
                                 source,
                                 {2 * source},
                                 between(200e-9, 2e-6),
                                 0.05,
                                 between(0.05, 0.5),
                                 between(0.01, 0.3)});
  }
  problem.operators.push_back({"join", Operator::answer, 0, {1, 3}, between(1e-7, 1e-4), 0, 0.3, 0.5});
  return problem;
}

/// The least joules of any feasible plan.
double enumerate(const Problem& problem) {
  Plan plan{{0, 0}, 0, std::vector<std::size_t>(5), std::vector<std::size_t>(5)};
  double least = HUGE_VAL;
  const std::function<void(std::size_t, std::size_t)> choose = [&](std::size_t step, std::size_t spare) {
    if (step == 5) {
      if (const Assessment assessed = assess(problem, plan); assessed.feasible())
        least = std::min(least, assessed.joules);
      return;
    }
    for (plan.extra_cores[step] = 0; plan.extra_cores[step] <= spare; ++plan.extra_cores[step]) {
      for (plan.frequencies[step] = 0; plan.frequencies[step] < 3; ++plan.frequencies[step])
        choose(step + 1, spare - plan.extra_cores[step]);
    }
  };
  for (std::size_t choice = 0; choice < 48; ++choice) {
    plan = {{choice % 4, choice / 4 % 4}, choice / 16, std::vector<std::size_t>(5), std::vector<std::size_t>(5)};
    if (assess(problem, plan).error <= problem.error) choose(0, 2);
  }
  return least;
}

TEST(Energy, FollowsTheModel) {
  const Problem problem{.sources = {{"", 1000, 1}},
                        .operators = {{"scan", Operator::scan, 0, {}, 1e-3, 0, 0.2, 0.1}},
                        .machine = {4, {1, 2}, 3, 1, 8},
                        .window = 10,
                        .slide = 10,
                        .deadline = 5,
                        .error = 0.1,
                        .ratios = {1},
                        .widths = {256}};
  const Assessment assessed = assess(problem, {{0}, 0, {1}, {0}});
  const double seconds = 10 * (0.2 + 0.8 / 0.5) * (0.1 + 0.9 / 2);
  EXPECT_DOUBLE_EQ(assessed.longest_path, seconds);
  EXPECT_DOUBLE_EQ(assessed.joules, 3 * 10 + 2 * seconds * (1 + 8 * 0.125));
  EXPECT_DOUBLE_EQ(assessed.violation, seconds / 5 - 1);
}

TEST(Annealing, ComesWithinOnePercentOfEnumeration) {
  int near = 0;
  int infeasible = 0;
  for (std::uint64_t seed = 0; seed < 100U + static_cast<unsigned>(infeasible); ++seed) {
    Random random(seed);
    const Problem problem = random_problem(random);
    const double least = enumerate(problem);
    const Assessment found = assess(problem, anneal(problem, seed));
    if (std::isinf(least)) {
      EXPECT_FALSE(found.feasible());
      ++infeasible;
    } else if (found.feasible()) {
      EXPECT_TRUE(found.longest_path <= problem.deadline && found.slowest <= problem.slide && found.cores <= 7 &&
                  found.error <= problem.error);
      const double idle = problem.machine.idle_watts * problem.window;  // the same in every plan, and would hide a miss
      near += found.joules - idle <= 1.01 * (least - idle) ? 1 : 0;
    }
  }
  EXPECT_GE(near, 95);
  fmt::print("within 1% on {} of 100 feasible problems; {} more were infeasible\n", near, infeasible);
}

}  // namespace
}  // namespace statsreduce::test
