#include "output/charts.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numbers>
#include <span>

#include "base/text.hpp"
#include "base/time.hpp"
#include "base/value.hpp"
#include "output/html.hpp"
#include "statistics/interval.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kBars = 15;
constexpr std::size_t kColours = 8;  // as many as report.css defines
constexpr std::size_t kHeatRows = 20;
constexpr std::size_t kHeatColumns = 12;

std::string label_of(const Row& row) {
  std::string label;
  for (const auto& part : row.key) label += (label.empty() ? "" : " · ") + part.value_or("(none)");
  return row.key.empty() ? "all" : label;
}

std::string with_range(const Value& value) {
  const Rounded rounded(value);
  return rounded.estimate + (rounded.range().empty() ? "" : " (" + rounded.range() + ")");
}

/// From 0 to the furthest bound; but a far upper bound is cut off, or it would flatten everything else.
Range scale_of(std::span<const Row> rows, std::size_t column) {
  Range estimates{0, 0};
  Range bounds{0, 0};
  for (const Row& row : rows) {
    const Value& value = row.values[column];
    estimates = {std::min(estimates.low, value.estimate.value_or(0)),
                 std::max(estimates.high, value.estimate.value_or(0))};
    bounds = {std::min(bounds.low, value.low.value_or(-HUGE_VAL)),
              std::max(bounds.high, value.high.value_or(HUGE_VAL))};
  }
  const double reach = std::max(-estimates.low, estimates.high);
  return reach > 0 ? Range{std::max(bounds.low, estimates.low - reach), std::min(bounds.high, estimates.high + reach)}
                   : Range{0, 1};
}

double place_in(const Range& scale, double value) {
  return (scale.clamp(value) - scale.low) / (scale.high - scale.low);
}

std::string bars(const Answer& answer, std::size_t column) {
  const std::span<const Row> rows = std::span(answer.rows).first(std::min(kBars, answer.rows.size()));
  const Range scale = scale_of(rows, column);
  const auto span = [&](double from, double to) {
    return fmt::format("left:{:.2f}%;width:{:.2f}%", 100 * place_in(scale, std::min(from, to)),
                       100 * std::abs(place_in(scale, to) - place_in(scale, from)));
  };
  std::string chart = fmt::format(R"(<div class="bars"><h4>{}</h4>)", html(answer.aggregates[column]));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Value& value = rows[i].values[column];
    const std::string whisker =
        value.is_exact()
            ? ""
            : fmt::format(R"(<b style="{}"></b>)", span(value.low.value_or(-HUGE_VAL), value.high.value_or(HUGE_VAL)));
    chart += fmt::format(
        R"(<span title="{0}">{0}</span><div class="track"><i class="c{1}" style="{2}"></i>{3}</div><span class="n">{4}</span>)",
        html(label_of(rows[i])), value.share ? std::min(i, kColours) : 0, span(0, value.estimate.value_or(0)), whisker,
        html(with_range(value)));
  }
  return chart + "</div>";
}

std::string pie(const Answer& answer, std::size_t column) {
  std::string chart =
      R"(<svg class="pie" viewBox="-101 -101 202 202" role="img" aria-label="shares"><circle class="c8" r="100"/>)";
  const auto point = [](double turns, double radius) {
    return std::pair(radius * std::sin(2 * std::numbers::pi * turns), -radius * std::cos(2 * std::numbers::pi * turns));
  };
  double turned = 0;
  for (std::size_t i = 0; i < std::min(kColours, answer.rows.size()); ++i) {
    const Interval interval = answer.rows[i].values[column].share.value_or(Interval{});
    const double share = std::min(interval.estimate.value_or(0), 0.99999);
    const auto [x0, y0] = point(turned, 100);
    const auto [x1, y1] = point(turned + share, 100);
    const auto [x, y] = point(turned + share / 2, 66);
    const Rounded rounded(interval, 100, "%");
    chart += fmt::format(
        R"(<path class="c{}" d="M0 0L{:.3f} {:.3f}A100 100 0 {} 1 {:.3f} {:.3f}Z"><title>{}: {} {}</title></path>)", i,
        x0, y0, share > 0.5 ? 1 : 0, x1, y1, html(label_of(answer.rows[i])), rounded.estimate, rounded.range());
    if (share >= 0.05) chart += fmt::format(R"(<text x="{:.1f}" y="{:.1f}">{:.0f}%</text>)", x, y + 4, 100 * share);
    turned += share;
  }
  return chart + "</svg>";
}

/// The values of one dimension that weigh most, in their own order.
std::vector<std::string> heaviest(const Answer& answer, std::size_t dimension, std::size_t most) {
  std::map<std::string, double> weights;
  for (const Row& row : answer.rows)
    weights[row.key[dimension].value_or("(none)")] += std::abs(row.values[0].estimate.value_or(0));
  std::vector<std::string> values;
  values.reserve(weights.size());
  for (const auto& [value, weight] : weights) values.push_back(value);
  std::ranges::stable_sort(values, std::greater(), [&](const std::string& value) { return weights[value]; });
  values.resize(std::min(most, values.size()));
  std::ranges::sort(values, {}, [](const std::string& value) { return std::pair(parse_value(value).number, value); });
  return values;
}

std::string heat_map(const Answer& answer) {
  std::map<std::pair<std::string, std::string>, const Value*> cells;
  double largest = 0;
  for (const Row& row : answer.rows) {
    cells[{row.key[0].value_or("(none)"), row.key[1].value_or("(none)")}] = row.values.data();
    largest = std::max(largest, std::abs(row.values[0].estimate.value_or(0)));
  }
  const std::vector<std::string> columns = heaviest(answer, 1, kHeatColumns);
  std::string chart =
      fmt::format(R"(<div class="scroll"><h4>{}</h4><table class="heat"><tr><th>)", html(answer.aggregates[0]));
  for (const std::string& column : columns)
    chart += fmt::format(R"(<th title="{}">{})", html(column), html(fit_width(printable(column), 16)));
  for (const std::string& line : heaviest(answer, 0, kHeatRows)) {
    chart += fmt::format(R"(<tr><th title="{}">{})", html(line), html(fit_width(printable(line), 30)));
    for (const std::string& column : columns) {
      const auto cell = cells.find({line, column});
      if (cell == cells.end()) {
        chart += "<td>";
        continue;
      }
      const double opacity = largest > 0 ? 0.6 * std::abs(cell->second->estimate.value_or(0)) / largest : 0;
      const Rounded rounded(*cell->second);
      chart += fmt::format(R"html(<td style="background:rgba(42,120,214,{:.2f})">{}<small>{}</small>)html", opacity,
                           html(rounded.estimate), html(rounded.range()));
    }
  }
  return chart + "</table></div>";
}

std::string lines(const Answer& answer) {
  constexpr double left = 80, width = 800, height = 240;  // NOLINT(readability-isolate-declaration)
  const Range scale = scale_of(answer.rows, 0);
  const auto time_of = [](const Row& row) { return place_in_time(row.to).as_seconds(); };
  const Range times{time_of(answer.rows.front()), time_of(answer.rows.back())};
  std::map<std::string, std::vector<const Row*>> by_key;
  for (const Row& row : answer.rows) by_key[label_of(row)].push_back(&row);
  std::vector<std::pair<std::string, std::vector<const Row*>>> series(by_key.begin(), by_key.end());
  std::ranges::stable_sort(series, std::greater(), [](const auto& one) { return one.second.size(); });
  series.resize(std::min(series.size(), kColours));
  std::string chart = R"(<div class="series"><svg viewBox="0 -12 900 280" role="img" aria-label="windows">)";
  for (const double level : {0.0, 0.5, 1.0}) {
    chart += fmt::format(R"(<path class="grid" d="M{0} {1}h{2}"/><text x="{3}" y="{4}" text-anchor="end">{5}</text>)",
                         left, height * (1 - level), width, left - 6, height * (1 - level) + 4,
                         with_commas(static_cast<std::uint64_t>(level * scale.high)));
  }
  chart += fmt::format(R"(<text x="{}" y="260">{}</text><text x="{}" y="260" text-anchor="end">{}</text>)", left,
                       html(answer.rows.front().to), left + width, html(answer.rows.back().to));
  std::string legend;
  for (std::size_t i = 0; i < series.size(); ++i) {
    std::string line;
    std::string band;
    const auto at = [&](const Row* row, double value) {
      return fmt::format("{:.1f},{:.1f} ", left + width * place_in(times, time_of(*row)),
                         height * (1 - place_in(scale, value)));
    };
    const std::vector<const Row*>& rows = series[i].second;
    for (const Row* row : rows) {
      line += at(row, row->values[0].estimate.value_or(0));
      band += at(row, row->values[0].high.value_or(HUGE_VAL));
    }
    for (auto row = rows.rbegin(); row != rows.rend(); ++row) band += at(*row, (*row)->values[0].low.value_or(0));
    chart += fmt::format(R"(<polygon class="c{0}" points="{1}"/><polyline class="c{0}" points="{2}"/>)", i, band, line);
    legend += fmt::format(R"(<span><i class="c{}"></i>{}</span>)", i, html(fit_width(printable(series[i].first), 60)));
  }
  return chart + R"(</svg><p class="legend">)" + legend + "</p></div>";
}

}  // namespace

std::string chart_of(const Answer& answer) {
  if (answer.rows.empty()) return "";
  if (answer.rows.front().to != answer.rows.back().to) return lines(answer);
  if (answer.dimensions.size() == 2) return heat_map(answer);
  std::string charts;
  for (std::size_t column = 0; column < answer.aggregates.size(); ++column) {
    const Value& first = answer.rows.front().values[column];
    if (!first.dates)
      charts += R"(<div class="chart">)" + bars(answer, column) +
                (first.share && !answer.groups_overlap ? pie(answer, column) : "") + "</div>";
  }
  return charts;
}

}  // namespace statsreduce
