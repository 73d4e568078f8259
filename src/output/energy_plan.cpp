#include "output/energy_plan.hpp"

#include <fmt/format.h>

#include <numeric>

#include "base/text.hpp"
#include "output/json.hpp"
#include "output/table.hpp"

namespace statsreduce {
namespace {

struct Carrying {
  std::string command, sbatch;
  double seconds = 0, seconds_at_top = 0;  ///< Of one window's records.
};

Carrying carry_out(const Problem& problem, const Plan& chosen) {
  Plan plan = as_run(chosen);
  const std::size_t threads = 1 + plan.extra_cores[0];
  const auto total_seconds = [&] {
    const std::vector<double> seconds = assess(problem, plan).seconds;
    return std::accumulate(seconds.begin(), seconds.end(), 0.0);
  };
  WindowQuery query = problem.query.value_or(WindowQuery{.window = fmt::format("{}s", problem.window)});
  for (std::size_t i = 0; i < plan.ratios.size(); ++i) query.sides[i].ratio = problem.ratios[plan.ratios[i]];
  query.width = problem.widths[plan.width];
  Carrying carrying{
      fmt::format("statsreduce stream {} {} --threads {}",
                  problem.query ? shell_word(problem.data) : "SOURCE QUERY-OPTIONS", as_options(query), threads),
      fmt::format("--cpus-per-task={} --cpu-freq={:.0f}", threads,
                  problem.machine.frequencies[plan.frequencies[0]] * 1e6),
      total_seconds()};
  std::ranges::fill(plan.frequencies, problem.machine.frequencies.size() - 1);
  carrying.seconds_at_top = total_seconds();
  return carrying;
}

Json plan_json(const Problem& problem, const Plan& plan) {
  const Assessment assessed = assess(problem, plan);
  Json json{{"feasible", assessed.feasible()},  {"modelled_joules", assessed.joules},
            {"seconds", assessed.longest_path}, {"error", assessed.error},
            {"cores", to_json(assessed.cores)}, {"width", problem.widths[plan.width]}};
  for (std::size_t i = 0; i < plan.ratios.size(); ++i)
    json["ratios"][problem.sources[i].name] = problem.ratios[plan.ratios[i]];
  for (std::size_t j = 0; j < problem.operators.size(); ++j) {
    const Operator& step = problem.operators[j];
    json["operators"].push_back({{"name", step.name},
                                 {"cores", 1 + plan.extra_cores[j]},
                                 {"ghz", problem.machine.frequencies[plan.frequencies[j]]},
                                 {"seconds", assessed.seconds[j]},
                                 {"nanoseconds", step.seconds_per_item * 1e9},
                                 {"per_doubling", step.per_doubling},
                                 {"serial", step.serial}});
  }
  return json;
}

Table side_by_side(const Problem& problem, const Plan& plan, const Plan& full) {
  Table table{{{"", Column::label}, {"plan"}, {"unsampled, full speed"}, {"limit"}}, {}};
  const auto add = [&](const std::string& what, const auto& show, const std::string& limit = "") {
    table.rows.push_back({what, show(plan, assess(problem, plan)), show(full, assess(problem, full)), limit});
  };
  using A = const Assessment&;
  for (std::size_t i = 0; i < plan.ratios.size(); ++i)
    add("ratio of " + problem.sources[i].name,
        [&](const Plan& one, A) { return fmt::format("{}", problem.ratios[one.ratios[i]]); });
  add("width", [&](const Plan& one, A) { return std::to_string(problem.widths[one.width]); });
  for (std::size_t j = 0; j < problem.operators.size(); ++j) {
    add(
        problem.operators[j].name,
        [&](const Plan& one, A is) {
          return fmt::format("{} at {} GHz, {:.3g} s", count_of(1 + one.extra_cores[j], "core"),
                             problem.machine.frequencies[one.frequencies[j]], is.seconds[j]);
        },
        fmt::format("{} s", problem.slide));
  }
  add(
      "cores", [](const Plan&, A is) { return fmt::format("{:.0f}", is.cores); },
      std::to_string(problem.machine.cores));
  add(
      "response time", [](const Plan&, A is) { return fmt::format("{:.3g} s", is.longest_path); },
      fmt::format("{} s", problem.deadline));
  add(
      "error", [](const Plan&, A is) { return fmt::format("{:.3g}", is.error); }, fmt::format("{}", problem.error));
  add("modelled joules a window", [](const Plan&, A is) { return fmt::format("{:.1f}", is.joules); });
  add("  of them above idle", [&](const Plan&, A is) {
    return fmt::format("{:.1f}", is.joules - problem.machine.idle_watts * problem.window);
  });
  return table;
}

}  // namespace

std::string render_plan(const Problem& problem, const Plan& plan, bool calibrated, const Style& style) {
  const Plan full = full_speed_plan(problem);
  const bool feasible = assess(problem, plan).feasible();
  const Carrying carrying = carry_out(problem, plan);
  if (style.format == Format::json) {
    if (!feasible)
      return render_json({{"feasible", false},
                          {"reason", explain_infeasibility(problem, plan)},
                          {"full_speed", plan_json(problem, full)}});
    return render_json({{"feasible", true},
                        {"calibrated", calibrated},
                        {"plan", plan_json(problem, plan)},
                        {"full_speed", plan_json(problem, full)},
                        {"command", carrying.command},
                        {"sbatch", carrying.sbatch},
                        {"command_seconds", carrying.seconds},
                        {"command_seconds_at_top_frequency", carrying.seconds_at_top}});
  }
  if (!feasible) return "";
  const Table table = side_by_side(problem, plan, full);
  if (style.format == Format::csv) {
    Csv csv;
    csv.text("what").text("plan").text("full speed").text("limit").end_row();
    for (const auto& row : table.rows) csv.text(row[0]).text(row[1]).text(row[2]).text(row[3]).end_row();
    return csv.finish(style);
  }
  std::string text = table.render(style) + "\nTo carry it out:\n  #SBATCH " + carrying.sbatch + "\n  " +
                     printable(carrying.command) + "\n\n";
  for (const Operator& step : calibrated ? problem.operators : std::vector<Operator>{}) {
    text += printable(fmt::format("Measured for {}: nanoseconds: {:.3g}, per_doubling: {:.2g}, serial: {:.2g}",
                                  step.name, step.seconds_per_item * 1e9, step.per_doubling, step.serial)) +
            '\n';
  }
  return text + style.dim(style.paragraph(
                    fmt::format("The command runs all operators in the same threads, and should take {:.3g} s for one "
                                "window's records ({:.3g} s at the top "
                                "frequency). Joules are modelled from the machine profile; no meter was read.",
                                carrying.seconds, carrying.seconds_at_top)));
}

}  // namespace statsreduce
