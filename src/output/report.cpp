#include <fmt/format.h>

#include <cmath>

#include "base/resources.hpp"
#include "base/text.hpp"
#include "base/value.hpp"
#include "output/answers.hpp"
#include "output/charts.hpp"
#include "output/describe.hpp"
#include "output/html.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kShownValues = 10;
constexpr std::size_t kShownKeys = 40;
constexpr std::size_t kShownInputs = 200;
constexpr std::size_t kTableRows = 500;
constexpr std::size_t kOpenChildren = 30;  // a longer list starts folded
constexpr std::size_t kDeepest = 100;      // browsers flatten pages that nest much deeper

std::string badge(bool exact) {
  return exact ? R"(<em class="exact">exact</em>)" : R"(<em class="estimated">estimated</em>)";
}

std::string columns(const std::vector<double>& heights, std::string_view first, std::string_view last,
                    const std::string& caption) {
  std::string chart = R"(<div class="columns">)";
  for (const double height : heights)
    chart += fmt::format(R"(<i style="height:{:.0f}%"></i>)", std::ceil(100 * height / std::ranges::max(heights)));
  return chart + fmt::format(R"(</div><p class="ends"><span>{}</span><span>{}</span><span>{}</span></p>)", html(first),
                             caption, html(last));
}

std::vector<double> by_month(const std::vector<FieldDescription::ValueCount>& months) {
  const auto number = [](const std::string& month) {
    return static_cast<std::size_t>(parse_value(month.substr(0, 4)).number * 12 + parse_value(month.substr(5)).number);
  };
  const std::size_t first = number(months.front().value);
  const std::size_t span = std::max(number(months.back().value), first) - first + 1;
  std::vector<double> heights(std::min<std::size_t>(span, 120));
  for (const auto& [month, count] : months)
    heights[std::min(std::max(number(month), first) - first, span - 1) * heights.size() / span] +=
        static_cast<double>(count);
  return heights;
}

std::string distribution(const FieldDescription& field, bool whole) {
  if (field.kind == FieldDescription::Kind::date && field.months.size() > 1)
    return columns(by_month(field.months), field.months.front().value, field.months.back().value, badge(true));
  if (const FieldDescription::Histogram& histogram = field.histogram; !histogram.bins.empty()) {
    return columns(histogram.bins, format_number(histogram.low), format_number(histogram.high),
                   (histogram.logarithmic ? "logarithmic scale " : "") + badge(whole));
  }
  if (field.values.size() < 2) return "";
  std::string chart = R"(<div class="bars">)";
  for (const auto& [value, count] : std::span(field.values).first(std::min(kShownValues, field.values.size()))) {
    chart += fmt::format(
        R"(<span title="{0}">{0}</span><div class="track"><i class="c0" style="width:{1}%"></i></div><span class="n">{2}</span>)",
        html(value), 100 * count / field.values.front().count, with_commas(count));
  }
  return chart + "</div>";
}

void append_entry(std::string& page, const std::string& name, std::uint64_t count, const std::string& remark,
                  const std::string& inside, bool open) {
  const std::string line =
      fmt::format(R"(<code title="{0}">{0}</code><span class="n">{1}</span><small title="{2}">{2}</small>)",
                  html(leading_bytes(name, 400)), with_commas(count), html(remark));
  if (inside.empty()) {
    page += "<div class=\"line\">" + line + "</div>\n";
    return;
  }
  page +=
      fmt::format("<details{}><summary class=\"line\">{}</summary>{}</details>\n", open ? " open" : "", line, inside);
}

void append_path(std::string& page, const PathDescription& path, std::size_t depth, bool may_open, bool whole) {
  std::string inside = distribution(path.field, whole);
  for (const PathDescription::Keyed* keyed : commonest_keys(path, kShownKeys)) {
    const FieldDescription& field = keyed->field;
    append_entry(inside, "[@" + keyed->key + ']', field.count, field_line(field), distribution(field, whole), false);
  }
  const bool open = may_open && !path.children.empty() && path.children.size() <= kOpenChildren && depth < 3;
  for (const PathDescription& child : path.children)
    append_path(depth < kDeepest ? inside : page, child, depth + 1, open, whole);
  append_entry(page, path.name, path.count, remarks_on(path), inside, open);
}

std::string section_of(const Outcome& outcome) {
  std::string section =
      fmt::format("<section><h3>{} {}</h3>", html(outcome.name), outcome.error ? "" : badge(outcome.answer.exact));
  if (outcome.error) {
    section += fmt::format(R"(<p class="warning">Not answered: {}</p>)", html(outcome.error->what()));
  } else {
    section += chart_of(outcome.answer) + fmt::format(R"(<p class="note">{}</p>)",
                                                      html(fmt::format("{}", fmt::join(explain(outcome.answer), " "))));
    section +=
        fmt::format("<details><summary>Table of {}</summary>{}</details>", count_of(outcome.answer.groups, "row"),
                    html_table(answer_table(outcome.answer, kTableRows, false)));
  }
  return section + "<pre>" + html(outcome.command) + "</pre></section>\n";
}

}  // namespace

std::string render_report(const Description& description, const std::string& title, std::span<const Outcome> outcomes) {
  std::string page = fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title><style>{1}</style></head>
<body><h1>{0}</h1><p>{2}</p>
)",
                                 html(title), resources::report_css, html(render_overview(description.overview)));
  for (const std::string& note : description.notes) page += R"(<p class="note">)" + html(note) + "</p>";
  for (const std::string& why : description.left_out) page += R"(<p class="warning">Left out: )" + html(why) + "</p>";
  if (!outcomes.empty()) page += "<h2>Answers</h2>\n";
  for (const Outcome& outcome : outcomes) page += section_of(outcome);

  page +=
      R"(<h2>Structure</h2><section><p class="note">Counts, ranges and values are exact. Open a field to see its distribution.</p>)";
  const std::vector<PathDescription>& roots = description.folded_paths;
  for (const PathDescription& root : roots)
    append_path(page, root, 0, roots.size() <= kOpenChildren, description.overview.whole);

  Table inputs{{{"file", Column::label}, {"XML"}}, {}};
  const std::span<const Description::File> files = description.files;
  for (const Description::File& file : files.first(std::min(kShownInputs, files.size())))
    inputs.rows.push_back({file.name, format_bytes(static_cast<double>(file.bytes))});
  if (files.size() > kShownInputs)
    inputs.rows.push_back({fmt::format("({} more)", with_commas(files.size() - kShownInputs)), ""});
  return page + "</section><h2>Inputs</h2><section>" + html_table(inputs) +
         R"(</section><p class="note">Made by statsreduce )" STATSREDUCE_VERSION ".</p></body></html>\n";
}

}  // namespace statsreduce
