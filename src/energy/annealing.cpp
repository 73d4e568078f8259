#include "energy/annealing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/random.hpp"
#include "statistics/tail_bounds.hpp"
#include "stream/count_min.hpp"

namespace statsreduce {
namespace {

constexpr int kRestarts = 8;
constexpr int kMoves = 10000;
constexpr double kHottest = 0.3;
constexpr double kColdest = 0.001;
constexpr double kPenalty = 3;

struct Variable {
  std::size_t* choice;
  std::size_t options;
};

std::vector<Variable> variables_of(const Problem& problem, Plan& plan) {
  std::vector<Variable> variables{{&plan.width, problem.widths.size()}};
  for (std::size_t& ratio : plan.ratios) variables.push_back({&ratio, problem.ratios.size()});
  const std::size_t spare =
      problem.machine.cores - std::min<std::size_t>(problem.machine.cores, problem.operators.size());
  for (std::size_t& cores : plan.extra_cores) variables.push_back({&cores, spare + 1});
  for (std::size_t& frequency : plan.frequencies) variables.push_back({&frequency, problem.machine.frequencies.size()});
  return variables;
}

/// Mostly to a neighbouring option, and now and then to any.
void change(const Variable& variable, Random& random) {
  std::size_t& choice = *variable.choice;
  if (random.below(4) == 0) {
    choice = random.below(variable.options);
  } else {
    choice = random.below(2) == 0 ? std::max<std::size_t>(choice, 1) - 1 : std::min(choice + 1, variable.options - 1);
  }
}

/// Gives each spare core to the operator where it shortens the plan most.
void spend_cores(const Problem& problem, Plan& plan) {
  for (std::size_t used = problem.operators.size(); used < problem.machine.cores; ++used) {
    std::pair best(HUGE_VAL, HUGE_VAL);
    std::size_t* best_cores = plan.extra_cores.data();
    for (std::size_t& cores : plan.extra_cores) {
      ++cores;
      const Assessment with = assess(problem, plan);
      const std::pair score(with.longest_path, std::accumulate(with.seconds.begin(), with.seconds.end(), 0.0));
      if (score < best) {
        best = score;
        best_cores = &cores;
      }
      --cores;
    }
    ++*best_cores;
  }
}

}  // namespace

Assessment assess(const Problem& problem, const Plan& plan) {
  const Machine& machine = problem.machine;
  const double width = problem.widths[plan.width];
  Assessment result{.joules = machine.idle_watts * problem.window};
  double factor = 1 + std::numbers::e / width;
  bool samples = false;
  for (std::size_t i = 0; i < problem.sources.size(); ++i) {
    const double ratio = problem.ratios[plan.ratios[i]];
    const double passing = problem.sources[i].records_per_second * problem.window * problem.sources[i].passing;
    factor *= std::pow(1 + sampling_error(ratio, passing, problem.confidence), problem.self_join ? 2 : 1);
    samples = samples || ratio < 1;
  }
  result.error = factor - 1;
  const double depth = Grid::for_error(1, (1 - problem.confidence) / (samples ? 2 : 1)).depth;

  std::vector<double> finished;
  for (std::size_t j = 0; j < problem.operators.size(); ++j) {
    const Operator& op = problem.operators[j];
    double items = problem.sources[op.source].records_per_second * problem.window;
    if (op.kind == Operator::sketch) items *= problem.ratios[plan.ratios[op.source]];
    if (op.kind == Operator::answer) items = width * depth;
    const double frequency = machine.frequencies[plan.frequencies[j]] / machine.frequencies.back();
    const auto cores = static_cast<double>(1 + plan.extra_cores[j]);
    const double each = op.seconds_per_item * (1 + op.per_doubling * std::max(0.0, std::log2(width / 256)));
    const double seconds =
        items * each * (op.memory_bound + (1 - op.memory_bound) / frequency) * (op.serial + (1 - op.serial) / cores);
    double start = 0;
    for (const std::size_t earlier : op.after) start = std::max(start, finished[earlier]);
    finished.push_back(start + seconds);
    result.seconds.push_back(seconds);
    result.joules +=
        cores * seconds * (machine.static_watts + machine.dynamic_watts * frequency * frequency * frequency);
    result.cores += cores;
  }
  result.longest_path = std::ranges::max(finished);
  result.slowest = std::ranges::max(result.seconds);
  for (const double load : {result.longest_path / problem.deadline, result.cores / machine.cores,
                            result.slowest / problem.slide, result.error / problem.error}) {
    result.violation += std::max(0.0, load - 1);
  }
  return result;
}

Plan anneal(const Problem& problem, std::uint64_t seed) {
  Random random(seed);
  // The idle power is the same in every plan, and would only flatten the differences that the search goes by.
  const double idle = problem.machine.idle_watts * problem.window;
  const auto cost_of = [&](const Assessment& assessed) {
    return std::log(assessed.joules - idle) + (assessed.feasible() ? 0 : kPenalty * (assessed.violation + 0.02));
  };
  Plan best = full_speed_plan(problem);
  Assessment best_assessed = assess(problem, best);
  for (int restart = 0; restart < kRestarts; ++restart) {
    Plan plan = best;
    const std::vector<Variable> variables = variables_of(problem, plan);
    for (const Variable& variable : restart % 2 == 1 ? variables : std::vector<Variable>{})
      *variable.choice = random.below(variable.options);
    double cost = cost_of(assess(problem, plan));
    for (int move = 0; move < kMoves; ++move) {
      const Variable& first = variables[random.below(variables.size())];
      const Variable& second = variables[random.below(variables.size())];
      const std::pair before(*first.choice, *second.choice);
      change(first, random);
      if (random.below(2) == 0) change(second, random);
      Assessment assessed = assess(problem, plan);
      const double new_cost = cost_of(assessed);
      if (std::tie(assessed.violation, assessed.joules) < std::tie(best_assessed.violation, best_assessed.joules)) {
        best = plan;
        best_assessed = std::move(assessed);
      }
      const double temperature = kHottest * std::pow(kColdest / kHottest, static_cast<double>(move) / kMoves);
      if (random.uniform() < std::exp((cost - new_cost) / temperature)) {
        cost = new_cost;
      } else {
        *second.choice = before.second;
        *first.choice = before.first;
      }
    }
  }
  return best;
}

Plan full_speed_plan(const Problem& problem) {
  const std::size_t operators = problem.operators.size();
  Plan plan{std::vector(problem.sources.size(), problem.ratios.size() - 1), 0, std::vector<std::size_t>(operators),
            std::vector(operators, problem.machine.frequencies.size() - 1)};
  while (plan.width + 1 < problem.widths.size() && assess(problem, plan).error > problem.error) ++plan.width;
  spend_cores(problem, plan);
  return plan;
}

std::string explain_infeasibility(const Problem& problem, const Plan& closest) {
  if (problem.operators.size() > problem.machine.cores) {
    return fmt::format("cores: each of the {} operators needs a core, and the machine has {}", problem.operators.size(),
                       problem.machine.cores);
  }
  if (const double least = assess(problem, full_speed_plan(problem)).error; least > problem.error) {
    return fmt::format("error: even without sampling and with the widest sketch it is {:.3g}, above the bound of {}",
                       least, problem.error);
  }
  // Sampling hardest shows what no ratio can fix: the scan.
  Plan fastest = full_speed_plan(problem);
  std::ranges::fill(fastest.ratios, 0);
  std::ranges::fill(fastest.extra_cores, 0);
  fastest.width = 0;
  spend_cores(problem, fastest);
  const Assessment at_best = assess(problem, fastest);
  const Assessment nearest = assess(problem, closest);
  const std::string& slowest =
      problem.operators[static_cast<std::size_t>(std::ranges::max_element(at_best.seconds) - at_best.seconds.begin())]
          .name;
  if (at_best.longest_path > problem.deadline) {
    return fmt::format(
        "deadline: with all {} cores at full speed and almost nothing sampled, a window takes {:.3g} s, above the "
        "deadline of {} s. Most of it is {}",
        problem.machine.cores, at_best.longest_path, problem.deadline, slowest);
  }
  if (at_best.slowest > problem.slide)
    return fmt::format("slide: {} takes at least {:.3g} s, and must keep up with a slide of {} s", slowest,
                       at_best.slowest, problem.slide);
  return fmt::format(
      "error and time together: sampling enough to keep the deadline of {} s and the slide of {} s errs by more than "
      "{}. The nearest plan takes {:.3g} s and errs by {:.3g}",
      problem.deadline, problem.slide, problem.error, nearest.longest_path, nearest.error);
}

Plan as_run(Plan plan) {
  std::ranges::fill(plan.extra_cores, std::ranges::max(plan.extra_cores));
  std::ranges::fill(plan.frequencies, std::ranges::max(plan.frequencies));
  return plan;
}

}  // namespace statsreduce
