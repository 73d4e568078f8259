// Window sketches: do the bounds hold, and what does an update cost?
//   windows bounds SEEDS [EVENT-LOG.xes]    fails if a bound lies or a join is biased
//   windows speed                           the update rates, and the data behind docs/streams.md's plots
#include <fmt/core.h>

#include <numeric>

#include "base/clock.hpp"
#include "stream/window_answers.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace {

using namespace statsreduce;
using namespace statsreduce::test;

struct Event {
  Time time;
  std::string key;
};
using Events = std::vector<Event>;

Events traffic(std::size_t count, std::size_t keys, bool zipf, std::uint64_t seed) {
  Random random(seed);
  const Zipf law(keys);
  Events events;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t host = zipf ? law(random) : random.below(keys);
    events.push_back(
        {static_cast<Time>(i) * 1000, fmt::format("10.{}.{}.{}", host >> 16, host >> 8 & 255, host & 255)});
  }
  return events;
}

/// In time order, as histograms need.
Events event_log(const std::string& file) {
  Events events;
  const Query query{.base = "//event",
                    .by = {"date[@key='time:timestamp']/@value", "string[@key='concept:name']/@value"}};
  for (const Row& row : ask_exactly(job_for({file}), query).rows) {
    events.insert(events.end(), static_cast<std::size_t>(row.values[0].estimate.value_or(0)),
                  {to_time(row.key[0].value_or("")).value_or(0), row.key[1].value_or("")});
  }
  std::ranges::stable_sort(events, {}, &Event::time);
  return events;
}

WindowQuery question(const Events& events, const std::string& kind, const std::string& counters, double ratio) {
  WindowQuery query{.window = fmt::format("{}us", (events.back().time - events.front().time) * 7 / 10),
                    .counters = counters,
                    .error = 0.01,
                    .top = kind == "top" ? 5U : 0U,
                    .self_join = kind == "self-join"};
  query.sides[0] = {"a", "k", "t", ratio};
  if (kind == "join") query.sides[1] = query.sides[0];
  if (kind == "point") query.points = {events[events.size() / 2].key, events.back().key, "absent"};
  return query;
}

/// Events as a batch has them.
struct EventColumns {
  explicit EventColumns(std::span<const Event> events) {
    for (const Event& event : events) {
      times.push_back(event.time);
      keys.emplace_back(event.key);
    }
  }

  std::vector<Time> times;
  std::vector<std::string_view> keys;
};

/// What the reader does with each batch, once it has the times and the keys.
void feed(WindowSketch& sketch, const EventColumns& events, double ratio, std::uint64_t stream) {
  constexpr std::size_t batch = 512;
  const bool draws = ratio < 1 || stream != 0;
  const std::uint64_t highest = ratio < 1 ? static_cast<std::uint64_t>(ratio * 0x1p64) : UINT64_MAX;
  std::array<std::uint32_t, batch> chosen{};
  std::vector<WindowSketch::SampledKey> keys;
  for (std::size_t first = 0; first < events.times.size(); first += batch) {
    const std::size_t size = std::min(batch, events.times.size() - first);
    std::size_t count = 0;
    for (std::uint32_t i = 0; i < size; ++i) {
      chosen[count] = i;
      count += !draws || combine(stream, first + i) <= highest ? 1U : 0U;
    }
    keys.clear();
    for (const std::uint32_t i : std::span(chosen).first(count))
      keys.push_back({i, events.keys[first + i], draws ? to_unit_interval(combine(stream, first + i)) / ratio : 0});
    sketch.add(std::span(events.times).subspan(first, size), keys);
  }
  sketch.end_run();
}

struct Trial {
  double rows = 0, covered = 0, error = 0, absolute_error = 0;
};

/// Each stream is read in two parts, which are merged.
Trial try_seeds(const Events& events, const WindowQuery& query, std::uint64_t seeds) {
  std::map<std::string, double> counts;
  for (const Event& event : events)
    counts[event.key] += event.time > events.back().time - WindowPlan(query, 0).window ? 1 : 0;
  const double pairs = std::accumulate(counts.begin(), counts.end(), 0.0,
                                       [](double sum, const auto& entry) { return sum + entry.second * entry.second; });
  const EventColumns first_half{std::span(events).first(events.size() / 2)};
  const EventColumns second_half{std::span(events).subspan(events.size() / 2)};
  Trial trial;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const WindowPlan plan(query, seed);
    Streams streams{WindowSketch(plan), WindowSketch(plan)};
    for (std::size_t side = 0; side < (query.is_join() ? 2 : 1); ++side) {
      WindowSketch later(plan);
      feed(streams[side], first_half, plan.ratios[side], combine(seed, 2 * side));
      feed(later, second_half, plan.ratios[side], combine(seed, 2 * side + 1));
      streams[side].merge(std::move(later));
    }
    for (const Row& row : WindowAnswers(plan).finish(streams).rows) {
      const double truth = row.key.empty() ? pairs : counts[row.key[0].value_or("")];
      const double error = row.key.empty() ? row.values[0].estimate.value_or(0) / truth - 1 : 0;
      ++trial.rows;
      trial.covered += row.values[0].low <= truth && truth <= row.values[0].high ? 1 : 0;
      trial.error += error / static_cast<double>(seeds);
      trial.absolute_error += std::abs(error) / static_cast<double>(seeds);
    }
  }
  return trial;
}

bool bounds_hold(const std::vector<std::pair<std::string, Events>>& streams, std::uint64_t seeds) {
  bool sound = true;
  fmt::print("| Keys | Counters | point | top | self-join (bias) | join (bias) |\n|{}\n", repeat(" --- |", 6));
  for (const auto& [name, events] : streams) {
    for (const std::string counters : {"panes", "histograms"}) {
      fmt::print("| {} | {} ", name, counters);
      for (const std::string kind : {"point", "top", "self-join", "join"}) {
        const Trial trial = try_seeds(events, question(events, kind, counters, 0.1), seeds);
        fmt::print("| {:.1f}%{} ", 100 * trial.covered / trial.rows,
                   kind.ends_with("join") ? fmt::format(" ({:+.2f}%)", 100 * trial.error) : "");
        sound = sound && trial.covered >= 0.95 * trial.rows && (counters != "panes" || std::abs(trial.error) < 0.02);
      }
      fmt::print("|\n");
    }
  }
  return sound;
}

/// The least of five runs, in nanoseconds for each event: updating, and then answering.
std::pair<double, double> time_sketch(const Events& events, const std::string& counters, double ratio) {
  WindowQuery query = question(events, "self-join", counters, ratio);
  query.window = "1000d";
  WindowPlan plan(query, 1);
  plan.grid = Grid::for_error(counters == "panes" ? 0.01 : plan.histogram_error, 0.05);
  const EventColumns columns(events);
  std::pair least(HUGE_VAL, HUGE_VAL);
  for (int run = 0; run < 5; ++run) {
    Streams streams{WindowSketch(plan), WindowSketch(plan)};
    auto start = Clock::now();
    feed(streams[0], columns, ratio, 0);
    least.first = std::min(least.first, seconds_since(start));
    start = Clock::now();
    std::ignore = WindowAnswers(plan).finish(streams);
    least.second = std::min(least.second, seconds_since(start));
  }
  return least;
}

double time_textbook(const Events& events) {
  const Grid grid = Grid::for_error(0.01, 0.05);
  std::vector<std::uint64_t> counts(grid.cells());
  double least = HUGE_VAL;
  for (int run = 0; run < 5; ++run) {
    const auto start = Clock::now();
    for (const Event& event : events) {
      for (std::size_t row = 0; row < grid.depth; ++row)
        ++counts[row * grid.width + hash_text(event.key, row + 1) % grid.width];
    }
    least = std::min(least, seconds_since(start));
  }
  return counts[0] > 0 ? least : NAN;
}

void measure_speed() {
  fmt::print("figure,series,x,y\n");
  for (const std::size_t length : {20'000U, 50'000U, 100'000U, 200'000U, 500'000U, 1'000'000U}) {
    const Events events = traffic(length, 50000, true, 1);
    for (const auto& [counters, ratio] :
         {std::pair("histograms", 1.0), {"histograms", 0.05}, {"panes", 1.0}, {"panes", 0.05}}) {
      const auto [update, query] = time_sketch(events, counters, ratio);
      fmt::print("update,{0} at {1},{2},{3:.4g}\nquery,{0} at {1},{2},{4:.4g}\n", counters, ratio, length, 1e3 * update,
                 1e3 * query);
    }
    fmt::print("update,textbook count-min,{},{:.4g}\n", length, 1e3 * time_textbook(events));
  }
  const Events events = traffic(100000, 50000, true, 1);
  for (const double ratio : {0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0}) {
    for (const char* counters : {"histograms", "panes"})
      fmt::print("error,{},{},{:.4g}\n", counters, ratio,
                 100 * try_seeds(events, question(events, "self-join", counters, ratio), 20).absolute_error);
  }
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 3) {
    measure_speed();
    return 0;
  }
  std::vector<std::pair<std::string, Events>> streams{{"Zipf", traffic(100000, 20000, true, 1)},
                                                      {"flat", traffic(100000, 1000, false, 2)}};
  if (count > 3) streams.emplace_back("event log", event_log(arguments[3]));
  return bounds_hold(streams, std::stoul(arguments[2])) ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
