#include "stream/window_plan.hpp"

#include <re2/re2.h>

#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "base/usual_times.hpp"
#include "base/value.hpp"
#include "statistics/tail_bounds.hpp"

namespace statsreduce {
namespace {

constexpr double kDefaultError = 0.01;
constexpr Time kPanesInWindow = 512;
constexpr double kFurthestSeconds = 2.5e11;

Time ticks(double seconds) { return std::llround(seconds * kTicksPerSecond); }

/// A round length, so that windows that start at round times cut no pane.
Time pane_for(Time window) {
  Time pane = 1;
  for (const Time next : {1'000L, 10'000L, 100'000L, 1'000'000L, 5'000'000L, 15'000'000L, 60'000'000L, 300'000'000L,
                          900'000'000L, 3'600'000'000L, 21'600'000'000L, 86'400'000'000L}) {
    if (next * kPanesInWindow <= window) pane = next;
  }
  return pane * std::max<Time>(1, window / (pane * kPanesInWindow * 4));
}

std::optional<Time> optional_time(std::string_view option, const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (const auto time = to_time(text)) return time;
  fail(Fault::usage, "{} takes a time in ISO 8601 or seconds since the epoch, not {}", option, quote(text));
}

}  // namespace

double parse_duration(std::string_view option, const std::string& text) {
  static const std::map<std::string, double> units{{"", 1},     {"us", 1e-6}, {"ms", 1e-3}, {"s", 1},     {"m", 60},
                                                   {"min", 60}, {"h", 3600},  {"d", 86400}, {"w", 604800}};
  double number = 0;
  std::string unit;
  if (!RE2::FullMatch(text, R"(\s*(\d+\.?\d*(?:e-?\d+)?) ?([a-z]*)\s*)", &number, &unit) || !units.contains(unit) ||
      number * units.at(unit) > kFurthestSeconds) {
    fail(Fault::usage, "{} takes a duration such as 500ms, 90s, 10m, 1h, 7d or 2w, not {}", option, quote(text));
  }
  return number * units.at(unit);
}

std::optional<Time> to_time(std::string_view text, bool calculated) {
  text = trim(text);
  static_assert(kTicksPerSecond == kMicrosecondsPerSecond);
  // The last years lie past `kFurthestSeconds`.
  if (!text.empty() && text.front() != '9') {
    if (const std::optional<std::int64_t> usual = usual_timestamp(text)) return *usual;
    if (const std::optional<std::int32_t> days = usual_date(text))
      return *days * kSecondsPerDay * kMicrosecondsPerSecond;
  }
  const ParsedValue parsed = parse_value(text);
  const bool is_basic_date = !calculated && text.size() == 8 && parsed.number >= 19e6 && parsed.number < 21e6;
  std::optional<double> seconds;
  if (parsed.kind == ValueKind::number && !is_basic_date) {
    seconds = parsed.number;
  } else if (const std::optional<WrittenTime> time = read_time(text)) {
    seconds = time->instant.as_seconds();
  }
  return seconds && std::abs(*seconds) < kFurthestSeconds ? std::optional(ticks(*seconds)) : std::nullopt;
}

WindowPlan::WindowPlan(WindowQuery asked, std::uint64_t sample_seed) : query(std::move(asked)), seed(sample_seed) {
  auto& [first, second] = query.sides;
  if (first.base.empty() || first.key.empty() || first.time.empty() || query.window.empty())
    fail(Fault::usage, "stream needs --base, --key, --time and --window");
  if (std::ranges::count(std::array{!query.points.empty(), query.top > 0, query.self_join, query.is_join()}, true) !=
      1) {
    fail(Fault::usage, "ask one thing: --point VALUE..., --top N, --self-join, or --join-base with --join-key");
  }
  if (query.is_join() ? second.key.empty() : !(second.key + second.time + query.join_source).empty())
    fail(Fault::usage, "a join needs both --join-base and --join-key");
  if (second.time.empty()) second.time = first.time;
  histograms = query.counters == "histograms";
  if (!histograms && !query.counters.empty() && query.counters != "panes")
    fail(Fault::usage, "--counters takes panes or histograms, not {}", quote(query.counters));
  window = ticks(parse_duration("--window", query.window));
  if (!query.slide.empty()) slide = ticks(parse_duration("--slide", query.slide));
  if (window == 0 || (slide == 0 && !query.slide.empty()))
    fail(Fault::usage, "--window and --slide must be longer than 0");
  if (!query.lateness.empty()) lateness = ticks(parse_duration("--lateness", query.lateness));
  since = optional_time("--since", query.since);
  until = optional_time("--until", query.until);
  if (since && until && *since >= *until) fail(Fault::usage, "--since must be before --until");
  pane = slide > 0 ? std::gcd(window, slide) : pane_for(window);
  const auto outside = [](std::optional<double> value, double low, double high) {
    return value && !(*value >= low && *value <= high);
  };
  if (outside(first.ratio, 1e-9, 1) || outside(second.ratio, 1e-9, 1) || outside(query.error, 1e-5, 1) ||
      outside(query.confidence, 0.5, 0.999999)) {
    fail(Fault::usage,
         "a ratio must be above 0 and at most 1, an error from 0.00001 to 1, and a confidence from 0.5 to below 1");
  }
  use_ratios({first.ratio.value_or(1), second.ratio.value_or(first.ratio.value_or(1))});
}

void WindowPlan::use_ratios(std::array<double, 2> chosen) {
  ratios = chosen;
  const bool samples = ratios[0] < 1 || (query.is_join() && ratios[1] < 1);
  // Errors compose as factors (1 + ε), so parts of an error are roots.
  double factor = 1 + query.error.value_or(kDefaultError);
  if (samples && chooses_ratio()) factor = std::sqrt(factor);
  if (histograms) {
    factor = std::pow(factor, is_quadratic() ? 1.0 / 3 : 1.0 / 2);
    histogram_error = factor - 1;
  }
  const double delta = (1 - query.confidence) / (samples ? 2 : 1);
  // A key with a share of ε is among this many drawn records with probability over 1 − εδ. Each is then tested.
  if (query.top > 0)
    candidates = std::max(4 * query.top, static_cast<std::size_t>(-std::log((factor - 1) * delta) / (factor - 1)));
  grid = Grid::for_error(factor - 1, delta / static_cast<double>(std::max<std::size_t>(candidates, 1)));
  // A join's estimate is a median of skewed rows. At e/ε its bias is over 2% on Zipf keys; it falls with the width.
  grid.width = query.width.value_or(grid.width * (is_quadratic() ? 4 : 1));
}

double WindowPlan::ratio_for(double records) const {
  const double allowed = std::pow(1 + query.error.value_or(kDefaultError), is_quadratic() ? 0.25 : 0.5) - 1;
  double ratio = 1;
  while (ratio > 1e-6 && records > 0 && sampling_error(ratio * 0.9, records, query.confidence) <= allowed) ratio *= 0.9;
  return ratio;
}

}  // namespace statsreduce
