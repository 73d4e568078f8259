#include "output/answers.hpp"

#include <fmt/format.h>

#include "base/exact_sum.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "output/answer_files.hpp"
#include "statistics/cells.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kTableRows = 25;

std::string more_rows(const Answer& answer, std::size_t shown) {
  return fmt::format("({} more)", with_commas(answer.groups - shown));
}

/// Totals can be added up; the other aggregates of the rest are not known from its rows.
Row rest_of(const Answer& answer, std::size_t shown) {
  struct Rest {
    ExactSum total;
    double share = 0;
    bool exact = true;
    bool exact_share = true;
  };
  std::vector<Rest> columns(answer.aggregates.size());
  std::size_t rows_seen = shown;
  for_each_page(answer, shown, [&](std::span<const Row> rows) {
    rows_seen += rows.size();
    for (const Row& row : rows) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const Interval own_share = row.values[i].share.value_or(Interval{});
        columns[i].total.add(number_of(row.values[i]));
        columns[i].share += own_share.estimate.value_or(0);
        columns[i].exact = columns[i].exact && row.values[i].exact;
        columns[i].exact_share = columns[i].exact_share && own_share.exact;
      }
    }
  });
  Row rest{.key = {answer.dimensions.size(), ""}, .values = std::vector<Value>(columns.size())};
  rest.key[0] = more_rows(answer, shown);
  for (std::size_t i = 0; i < std::min(columns.size(), answer.adds_up.size()); ++i) {
    if (rows_seen < answer.groups || !answer.adds_up[i]) continue;
    const auto& [total, share, exact, exact_share] = columns[i];
    // These bounds are never shown. They only say how far to round.
    const auto roughly = [](double number) { return Interval{number, number * 0.9, number * 1.1}; };
    Value& value = rest.values[i] = exact ? exact_value(total.value()) : Value{roughly(total.value().real())};
    if (has_shares(answer, i)) value.share = exact_share ? Interval::exactly(share) : roughly(share);
  }
  return rest;
}

std::string explanation(const Answer& answer, const Style& style) {
  return '\n' + style.dim(style.paragraph(printable(fmt::format("{}", fmt::join(explain(answer), " ")))));
}

std::string explain_unseen(const Answer& answer, const Row& unseen) {
  std::vector<std::string> limits;
  for (std::size_t i = 0; i < unseen.values.size(); ++i) {
    if (unseen.values[i].estimate && unseen.values[i].high)
      limits.push_back(fmt::format("{} up to {}", answer.aggregates[i], Rounded(unseen.values[i]).high));
  }
  return limits.empty() ? "There may be groups that the sample missed."
                        : fmt::format("A group that the sample missed could have {}.", fmt::join(limits, " and "));
}

}  // namespace

Table answer_table(const Answer& answer, std::size_t most, bool bars) {
  Table table;
  if (answer.windows) table.columns = {{"from"}, {"to"}};
  for (const std::string& dimension : answer.dimensions) table.columns.push_back({dimension, Column::label});
  if (answer.rows.empty() && answer.groups == 0 && !answer.windows) {
    for (const std::string& aggregate : answer.aggregates) table.columns.push_back({aggregate});
    return table;
  }
  std::size_t with_shares = 0;
  while (with_shares < answer.aggregates.size() && !has_shares(answer, with_shares)) ++with_shares;
  const std::string interval = percent(answer.confidence) + " interval";
  for (const std::string& aggregate : answer.aggregates)
    table.columns.insert(table.columns.end(), {{aggregate}, {interval}});
  if (answer.windows) table.columns.insert(table.columns.end(), {{"sampling ±"}, {"sketch ±"}, {"", Column::label}});
  const bool shares = with_shares < answer.aggregates.size();
  if (!answer.windows)
    table.columns.insert(table.columns.end(), {{"density"},
                                               {shares ? "share of " + answer.aggregates[with_shares] : "share"},
                                               {interval, Column::extra},
                                               {"", Column::label},
                                               {"", Column::extra}});

  std::vector<Row> rows(answer.rows.begin(),
                        answer.rows.begin() + static_cast<std::ptrdiff_t>(std::min(most, answer.rows.size())));
  if (most == SIZE_MAX) {
    for_each_page(answer, rows.size(),
                  [&](std::span<const Row> page) { rows.insert(rows.end(), page.begin(), page.end()); });
  }
  const std::size_t shown = rows.size();
  if (shown < answer.groups && !answer.dimensions.empty() && !answer.windows) rows.push_back(rest_of(answer, shown));
  const auto share_of = [&](const Row& row) {
    return with_shares < row.values.size() ? row.values[with_shares].share : std::nullopt;
  };
  double largest = 0;
  for (const Row& row : rows) largest = std::max(largest, share_of(row).value_or(Interval{}).estimate.value_or(0));
  for (const Row& row : rows) {
    const bool is_rest = table.rows.size() == shown;
    std::vector<std::string>& cells = table.rows.emplace_back();
    if (answer.windows) cells = {row.from, row.to};
    for (const auto& part : row.key) cells.push_back(part.value_or("(none)"));
    std::string density;
    for (const Value& value : row.values) {
      const Rounded rounded(value);
      if (is_rest) {
        cells.insert(cells.end(), {value.estimate ? rounded.alone() : "", ""});
      } else {
        cells.insert(cells.end(), {rounded.estimate, rounded.range()});
      }
      if (value.density) density = Rounded(*value.density, 100, "%").alone();
    }
    if (answer.windows) {
      const auto part = [&](const char* name) {
        return with_commas(static_cast<std::uint64_t>(std::ceil(row.values[0].parts.at(name))));
      };
      cells.insert(cells.end(), {part("sampling_error"), part("sketch_error"), row.thin ? "†" : ""});
      continue;
    }
    const std::optional<Interval> share = share_of(row);
    const Rounded rounded(share.value_or(Interval::exactly({})), 100, "%");
    const std::string estimate = is_rest ? rounded.alone() : rounded.estimate;
    cells.insert(cells.end(), {density, share ? estimate : "", is_rest ? "" : rounded.range(), row.thin ? "†" : "",
                               share && bars ? bar(share->estimate.value_or(0) / largest, 16) : ""});
  }
  // Windows overlap, so the rest has no total.
  if (shown < answer.groups && answer.windows)
    table.rows.emplace_back(table.columns.size()).front() = more_rows(answer, shown);
  return table;
}

std::vector<std::string> explain(const Answer& answer) {
  std::vector<std::string> sentences{answer.exact ? "Exact." : "Estimated; a value whose interval is blank is exact."};
  if (answer.l1_bound > 0.0)
    sentences.push_back(fmt::format("The shares err by at most {:.2g} in all (L1, at {}).", *answer.l1_bound,
                                    percent(answer.confidence)));
  const auto has_share = [](const Row& row) {
    return std::ranges::any_of(row.values, [](const Value& value) { return value.share.has_value(); });
  };
  if (answer.groups_overlap && std::ranges::any_of(answer.rows, has_share))
    sentences.emplace_back("A base node can be in several groups, so the shares add up to more than 100%.");
  if (!answer.windows && std::ranges::any_of(answer.rows, &Row::thin))
    sentences.emplace_back("† rests on five records or fewer.");
  if (answer.unseen) sentences.push_back(explain_unseen(answer, *answer.unseen));
  for (std::size_t i = 0; i < answer.missing.size(); ++i) {
    if (const double missing = answer.missing[i]; missing > 0)
      sentences.push_back(fmt::format("{} leaves out {}{}.", answer.aggregates[i], answer.exact ? "" : "about ",
                                      count_of(static_cast<std::uint64_t>(std::llround(missing)), "missing value")));
  }
  if (answer.error_wanted && answer.error_reached) {
    const std::string error = std::isinf(*answer.error_reached)
                                  ? "The error has no bound, and so"
                                  : fmt::format("The error of {:.2g}", *answer.error_reached);
    std::string advice;
    if (answer.size_needed) advice = fmt::format("; sketch with --size {}", size_option(*answer.size_needed));
    if (answer.exact_is_cheaper) advice = "; reading the XML with --exact is cheaper than a sketch that would";
    sentences.push_back(fmt::format("{} {} --error {}{}.", error, advice.empty() ? "meets" : "does not meet",
                                    *answer.error_wanted, advice));
  }
  sentences.insert(sentences.end(), answer.notes.begin(), answer.notes.end());
  for (const std::string& why : answer.left_out) sentences.push_back(fmt::format("Left out: {}.", why));
  return sentences;
}

void write_answer(const Answer& answer, const Style& style, bool all_rows, const WriteText& write) {
  switch (style.format) {
    case Format::json: return write_answer_json(answer, write);
    case Format::csv: return write_answer_csv(answer, style, true, write);
    case Format::jsonl:
    case Format::parquet: return write_answer_rows(answer, style.format, write);
    case Format::table: break;
  }
  write(answer_table(answer, all_rows ? SIZE_MAX : kTableRows, true).render(style) + explanation(answer, style));
}

std::string render_answer(const Answer& answer, const Style& style, bool all_rows) {
  std::string text;
  write_answer(answer, style, all_rows, [&](std::string_view part) { text += part; });
  return text;
}

std::string RowPrinter::rows(const Answer& answer) {
  if (answer.rows.empty()) return "";
  const bool first = !std::exchange(begun_, true);
  std::string text;
  if (style_.format == Format::csv) {
    write_answer_csv(answer, style_, first, [&](std::string_view part) { text += part; });
    return text;
  }
  if (style_.format == Format::table) {
    Table table = answer_table(answer, SIZE_MAX, false);
    for (Column& column : table.columns) {
      if (column.title.ends_with("interval")) {
        column.least_width = 24;
      } else if (!column.title.empty() && column.kind != Column::extra) {
        column.least_width = 12;
      }
    }
    text = table.render(style_);
    return first ? text : text.substr(text.find('\n') + 1);
  }
  for (const Row& row : answer.rows)
    text += (first && text.empty() ? "{\"rows\": [\n  " : ", ") + compact(row_json(answer, row)) + '\n';
  return text;
}

std::string RowPrinter::finish(const Answer& last) {
  const std::string text = rows(last);
  if (style_.format == Format::csv) return text;
  if (style_.format == Format::table) return text + explanation(last, style_);
  Json rest = answer_json(last);
  rest.erase("rows");
  rest.erase("groups");
  return text + "]," + render_json(rest).substr(1);
}

std::string render_outcomes(std::span<const Outcome> outcomes, const Style& style) {
  if (style.format == Format::jsonl || style.format == Format::parquet)
    fail(Fault::usage, "several queries have different columns; write them as JSON, as CSV or as a table");
  if (style.format == Format::csv) return outcomes_csv(outcomes, style);
  if (style.format == Format::json) {
    Json json = Json::object();
    for (const Outcome& outcome : outcomes) {
      json[outcome.name] =
          outcome.error ? Json{{"error", outcome.error->what()}, {"status", static_cast<int>(outcome.error->fault())}}
                        : answer_json(outcome.answer);
    }
    return render_json(json);
  }
  std::string text;
  for (const Outcome& outcome : outcomes) {
    text += (text.empty() ? "" : "\n") + style.bold("== " + printable(outcome.name)) + '\n';
    text += outcome.error ? "Not answered; the reason is among the messages.\n"
                          : render_answer(outcome.answer, style, outcome.limited);
  }
  return text;
}

}  // namespace statsreduce
