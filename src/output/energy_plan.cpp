#include <fmt/format.h>

#include "base/text.hpp"
#include "output/json.hpp"
#include "output/table.hpp"

namespace statsreduce {
namespace {

Json schedule_json(const Schedule& schedule) {
  Json json{{"feasible", schedule.feasible}, {"modelled_joules", schedule.joules}, {"seconds", schedule.seconds},
            {"error", schedule.error},       {"cores", to_json(schedule.cores)},   {"width", schedule.width}};
  for (const auto& [source, ratio] : schedule.ratios) json["ratios"][source] = ratio;
  for (const Schedule::Operator& one : schedule.operators) {
    json["operators"].push_back({{"name", one.name},
                                 {"cores", one.cores},
                                 {"ghz", one.ghz},
                                 {"seconds", one.seconds},
                                 {"nanoseconds", one.nanoseconds},
                                 {"per_doubling", one.per_doubling},
                                 {"serial", one.serial}});
  }
  return json;
}

Json plan_json(const EnergyPlan& plan) {
  if (!plan.chosen.feasible)
    return {{"feasible", false}, {"reason", plan.why_infeasible}, {"full_speed", schedule_json(plan.full_speed)}};
  return {{"feasible", true},
          {"calibrated", plan.calibrated},
          {"plan", schedule_json(plan.chosen)},
          {"full_speed", schedule_json(plan.full_speed)},
          {"command", plan.command},
          {"sbatch", plan.sbatch},
          {"command_seconds", plan.command_seconds},
          {"command_seconds_at_top_frequency", plan.command_seconds_at_top_frequency}};
}

Table side_by_side(const EnergyPlan& plan) {
  Table table{{{"", Column::label}, {"plan"}, {"unsampled, full speed"}, {"limit"}}, {}};
  const auto add = [&](const std::string& what, const std::string& limit, const auto& show) {
    table.rows.push_back({what, show(plan.chosen), show(plan.full_speed), limit});
  };
  for (std::size_t i = 0; i < plan.chosen.ratios.size(); ++i) {
    add("ratio of " + plan.chosen.ratios[i].source, "",
        [&](const Schedule& one) { return fmt::format("{}", one.ratios[i].ratio); });
  }
  add("width", "", [](const Schedule& one) { return std::to_string(one.width); });
  for (std::size_t j = 0; j < plan.chosen.operators.size(); ++j) {
    add(plan.chosen.operators[j].name, fmt::format("{} s", plan.limits.slide), [&](const Schedule& one) {
      const Schedule::Operator& its = one.operators[j];
      return fmt::format("{} at {} GHz, {:.3g} s", count_of(its.cores, "core"), its.ghz, its.seconds);
    });
  }
  add("cores", std::to_string(plan.limits.cores), [](const Schedule& one) { return fmt::format("{:.0f}", one.cores); });
  add("response time", fmt::format("{} s", plan.limits.deadline),
      [](const Schedule& one) { return fmt::format("{:.3g} s", one.seconds); });
  add("error", fmt::format("{}", plan.limits.error),
      [](const Schedule& one) { return fmt::format("{:.3g}", one.error); });
  add("modelled joules a window", "", [](const Schedule& one) { return fmt::format("{:.1f}", one.joules); });
  add("  of them above idle", "", [](const Schedule& one) { return fmt::format("{:.1f}", one.joules_above_idle); });
  return table;
}

std::string measured_costs(const Schedule& schedule) {
  std::string text;
  for (const Schedule::Operator& one : schedule.operators) {
    text += fmt::format("Measured for {}: nanoseconds: {:.3g}, per_doubling: {:.2g}, serial: {:.2g}\n",
                        printable(one.name), one.nanoseconds, one.per_doubling, one.serial);
  }
  return text;
}

}  // namespace

std::string render_energy_plan(const EnergyPlan& plan, const Style& style) {
  if (style.format == Format::json) return render_json(plan_json(plan));
  if (!plan.chosen.feasible) return "";
  const Table table = side_by_side(plan);
  if (style.format == Format::csv) {
    Csv csv(style);
    csv.text("what").text("plan").text("full speed").text("limit").end_row();
    for (const auto& row : table.rows) csv.text(row[0]).text(row[1]).text(row[2]).text(row[3]).end_row();
    return csv.finish();
  }
  const std::string caveat = fmt::format(
      "The command runs all operators in the same threads, and should take {:.3g} s for one window's records ({:.3g} s "
      "at "
      "the top frequency). Joules are modelled from the machine profile; no meter was read.",
      plan.command_seconds, plan.command_seconds_at_top_frequency);
  return fmt::format("{}\nTo carry it out:\n  #SBATCH {}\n  {}\n\n{}{}", table.render(style), plan.sbatch,
                     printable(plan.command), plan.calibrated ? measured_costs(plan.chosen) : "",
                     style.dim(style.paragraph(caveat)));
}

}  // namespace statsreduce
