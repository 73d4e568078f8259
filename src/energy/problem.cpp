#include "energy/problem.hpp"

#include <filesystem>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "input/byte_source.hpp"
#include "options/query_options.hpp"
#include "stream/window_plan.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

double within(const Yaml& yaml, double low, double high, std::optional<double> absent = std::nullopt) {
  const double value = absent ? yaml.number_or(*absent) : yaml.number();
  if (value < low || value > high)
    yaml.refuse(fmt::format("expected a number from {} to {}, not {}", low, high, value));
  return value;
}

double duration(const Yaml& yaml, std::string_view key) {
  try {
    if (const double seconds = parse_duration(key, yaml.text()); seconds > 0) return seconds;
  } catch (const Error& error) {
    if (!yaml.given()) throw;
    yaml.refuse(error.what());
  }
  yaml.refuse(fmt::format("{} must be longer than 0", key));
}

Yaml load(const std::string& path) {
  if (!fs::exists(path)) fail(Fault::usage, "{}: there is no such file", path);
  return Yaml::parse(read_file(path), path);
}

Machine read_machine(const Yaml& yaml) {
  yaml.allow_keys({"cores", "frequencies_ghz", "idle_watts", "static_watts", "dynamic_watts", "memory_bound"});
  Machine machine{static_cast<unsigned>(within(yaml["cores"], 1, 4096)),
                  {},
                  within(yaml["idle_watts"], 0, 1e6),
                  within(yaml["static_watts"], 0, 1e6),
                  within(yaml["dynamic_watts"], 1e-6, 1e6)};
  for (const Yaml& frequency : yaml["frequencies_ghz"].items())
    machine.frequencies.push_back(within(frequency, 0.01, 100));
  if (machine.frequencies.empty()) yaml.refuse("frequencies_ghz must list at least one frequency");
  std::ranges::sort(machine.frequencies);
  return machine;
}

template <class Item>
std::size_t index_of(const std::vector<Item>& items, const Yaml& name, std::string_view what) {
  const auto found = std::ranges::find(items, name.text(), &Item::name);
  if (found == items.end()) name.refuse(fmt::format("{} is not the name of {} above", quote(name.text()), what));
  return static_cast<std::size_t>(found - items.begin());
}

Operator read_operator(const Yaml& yaml, const Yaml& memory_bound, const Problem& problem) {
  yaml.allow_keys({"name", "kind", "source", "after", "nanoseconds", "per_doubling", "serial"});
  const std::map<std::string, Operator::Kind> kinds{
      {"scan", Operator::scan}, {"sketch", Operator::sketch}, {"answer", Operator::answer}};
  const auto kind = kinds.find(yaml["kind"].text());
  if (kind == kinds.end()) yaml["kind"].refuse("kind must be scan, sketch or answer");
  Operator read{yaml["name"].text(), kind->second};
  if (std::ranges::count(problem.operators, read.name, &Operator::name) > 0)
    yaml.refuse("two operators are named " + quote(read.name));
  for (const Yaml& earlier : yaml["after"].items())
    read.after.push_back(index_of(problem.operators, earlier, "an operator"));
  if (!read.after.empty()) read.source = problem.operators[read.after.front()].source;
  if (yaml["source"].given() || (read.after.empty() && problem.sources.size() > 1))
    read.source = index_of(problem.sources, yaml["source"], "a source");
  read.seconds_per_item = within(yaml["nanoseconds"], 1e-3, 1e12) * 1e-9;
  read.per_doubling = within(yaml["per_doubling"], 0, 10, 0);
  read.serial = within(yaml["serial"], 0, 1, 0.05);
  read.memory_bound = within(memory_bound[kind->first], 0, 1, 0);
  return read;
}

}  // namespace

Problem read_problem(const std::string& path) {
  const Yaml yaml = load(path);
  const auto beside = [&](const std::string& name) {
    return name == "-" ? name : std::string((fs::path(path).parent_path() / name).lexically_normal());
  };
  yaml.allow_keys({"stream", "window", "slide", "deadline", "error", "confidence", "machine", "sources", "operators"});
  const Yaml machine = yaml["machine"].is_map() ? yaml["machine"] : load(beside(yaml["machine"].text()));
  machine["memory_bound"].allow_keys({"scan", "sketch", "answer"});
  Problem problem{.machine = read_machine(machine),
                  .window = duration(yaml["window"], "window"),
                  .deadline = duration(yaml["deadline"], "deadline"),
                  .error = within(yaml["error"], 1e-5, 1),
                  .confidence = within(yaml["confidence"], 0.5, 0.999999, 0.95)};
  problem.slide = yaml["slide"].given() ? duration(yaml["slide"], "slide") : problem.window;
  for (const auto& [name, source] : yaml["sources"].entries()) {
    source.allow_keys({"records_per_second", "passing"});
    problem.sources.push_back(
        {name, within(source["records_per_second"], 1e-9, 1e12), within(source["passing"], 1e-9, 1, 1)});
  }
  if (problem.sources.empty() || problem.sources.size() > 2)
    yaml["sources"].refuse("sources must name one stream, or the two of a join");
  for (const Yaml& item : yaml["operators"].items())
    problem.operators.push_back(read_operator(item, machine["memory_bound"], problem));
  if (problem.operators.empty() || problem.operators.size() > 64)
    yaml["operators"].refuse("operators must list from 1 to 64 operators");

  problem.ratios = {0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.015, 0.02, 0.03,
                    0.05,   0.07,   0.1,    0.15,  0.2,   0.3,   0.5,  0.7,   1};
  for (std::uint32_t width = 16; width <= 1 << 20; width *= 2) problem.widths.push_back(width);
  if (const Yaml stream = yaml["stream"]; stream.given()) {
    WindowQuery& query = problem.query.emplace(read_window_query(stream, "source"));
    query.window = yaml["window"].text();
    query.slide = yaml["slide"].text_or("");
    query.confidence = problem.confidence;
    if (query.is_join() != (problem.sources.size() == 2))
      stream.refuse("a join has two sources, and any other query has one");
    if (!query.counters.empty() && query.counters != "panes") stream["counters"].refuse("plans are for panes");
    if (!query.join_source.empty()) query.join_source = beside(query.join_source);
    std::ignore = WindowPlan(query, 0);
    problem.self_join = query.self_join;
    problem.data = beside(stream["source"].text_or("-"));
  }
  return problem;
}

}  // namespace statsreduce
