#include "output/answers.hpp"

#include <fmt/format.h>

#include "base/exact_sum.hpp"
#include "base/text.hpp"
#include "output/json.hpp"
#include "statistics/cells.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kTableRows = 25;

bool has_shares(const Answer& answer, std::size_t column) {
  return std::ranges::any_of(answer.rows, [&](const Row& row) { return row.values[column].share.has_value(); });
}

Json value_json(const Value& value) {
  Json json = to_json(value);
  if (value.dates) {
    const auto date = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    json["estimate"] = date(value.dates->estimate);
    json["low"] = date(value.dates->low);
    json["high"] = date(value.dates->high);
  }
  if (!value.digits.empty()) json["estimate"] = json["low"] = json["high"] = to_json(number_of(value));
  if (value.share) json["share"] = to_json(*value.share);
  if (value.density) json["density"] = to_json(*value.density);
  if (value.missing) json["missing"] = to_json(value.missing);
  for (const auto& [name, part] : value.parts) json[name] = to_json(part);
  return json;
}

Json row_json(const Answer& answer, const Row& row) {
  Json json{{"key", Json::array()}, {"support", row.support}};
  for (const auto& part : row.key) json["key"].push_back(part ? Json(*part) : Json());
  if (row.thin) json[answer.windows ? "too_wide" : "thin"] = true;
  if (!row.to.empty()) {
    json["from"] = row.from;
    json["to"] = row.to;
  }
  for (std::size_t i = 0; i < row.values.size(); ++i) json["values"][answer.aggregates[i]] = value_json(row.values[i]);
  return json;
}

Json answer_json(const Answer& answer) {
  Json json{{"exact", answer.exact},   {"confidence", answer.confidence}, {"l1_bound", to_json(answer.l1_bound)},
            {"by", answer.dimensions}, {"groups", answer.groups},         {"rows", Json::array()}};
  for (const Row& row : answer.rows) json["rows"].push_back(row_json(answer, row));
  for (const auto& [name, value] : answer.parameters) json[name] = to_json(value);
  if (answer.unseen) json["unseen"] = row_json(answer, *answer.unseen)["values"];
  if (answer.error_wanted) {
    json["error_target"] = {{"wanted", *answer.error_wanted},
                            {"reached", to_json(answer.error_reached)},
                            {"met", answer.error_reached <= answer.error_wanted},
                            {"size_needed", answer.size_needed ? Json(*answer.size_needed) : Json()}};
  }
  if (answer.skipped > 0) json["skipped"] = to_json(answer.skipped);
  if (answer.groups_overlap) json["groups_overlap"] = true;
  if (!answer.left_out.empty()) json["left_out"] = answer.left_out;
  if (!answer.notes.empty()) json["notes"] = answer.notes;
  return json;
}

void add_value(Csv& csv, const Value& value) {
  if (value.dates) {
    csv.text(value.dates->estimate).text(value.dates->low).text(value.dates->high);
  } else if (!value.digits.empty()) {
    csv.text(value.digits).text(value.digits).text(value.digits);
  } else {
    csv.interval(value);
  }
}

std::string answer_csv(const Answer& answer, const Style& style, bool heading) {
  Csv csv;
  std::vector<bool> shares;
  for (std::size_t i = 0; i < answer.aggregates.size(); ++i) shares.push_back(has_shares(answer, i));
  if (heading) {
    if (answer.windows) csv.text("from").text("to");
    for (const std::string& dimension : answer.dimensions)
      csv.text(dimension.starts_with('@') ? "./" + dimension : dimension);
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const std::string& name = answer.aggregates[i];
      csv.text(name).text(name + " low").text(name + " high");
      if (shares[i]) csv.text(name + " share").text(name + " share low").text(name + " share high");
    }
    if (answer.windows) csv.text("sampling error").text("sketch error");
    csv.text("support").end_row();
  }
  for (const Row& row : answer.rows) {
    if (!row.to.empty()) csv.text(row.from).text(row.to);
    for (const auto& part : row.key) csv.text(part.value_or(""));
    for (std::size_t i = 0; i < shares.size(); ++i) {
      add_value(csv, row.values[i]);
      if (shares[i]) csv.interval(row.values[i].share.value_or(Interval{}));
    }
    if (answer.windows)
      csv.number(row.values[0].parts.at("sampling_error")).number(row.values[0].parts.at("sketch_error"));
    csv.number(static_cast<double>(row.support)).end_row();
  }
  const std::string text = csv.finish(style);
  return heading || !text.starts_with(kByteOrderMark) ? text : text.substr(kByteOrderMark.size());
}

/// Queries have different columns, so together they make one long table: a row for each value.
std::string outcomes_csv(std::span<const Outcome> outcomes, const Style& style) {
  std::size_t keys = 0;
  for (const Outcome& outcome : outcomes) keys = std::max(keys, outcome.answer.dimensions.size());
  Csv csv;
  csv.text("query");
  for (std::size_t i = 1; i <= keys; ++i) csv.text(fmt::format("key {}", i));
  for (const char* title : {"aggregate", "estimate", "low", "high", "share", "share low", "share high", "support"})
    csv.text(title);
  csv.end_row();
  for (const Outcome& outcome : outcomes) {
    for (const Row& row : outcome.answer.rows) {
      for (std::size_t column = 0; column < row.values.size(); ++column) {
        csv.text(outcome.name);
        for (std::size_t i = 0; i < keys; ++i) csv.text(i < row.key.size() ? row.key[i].value_or("") : "");
        add_value(csv.text(outcome.answer.aggregates[column]), row.values[column]);
        csv.interval(row.values[column].share.value_or(Interval{})).number(static_cast<double>(row.support)).end_row();
      }
    }
  }
  return csv.finish(style);
}

std::string more_rows(const Answer& answer, std::size_t shown) {
  return fmt::format("({} more)", with_commas(answer.groups - shown));
}

/// Totals can be added up; the other aggregates of the rest are not known from its rows.
Row rest_of(const Answer& answer, std::size_t shown) {
  Row rest{.key = {answer.dimensions.size(), ""}};
  rest.key[0] = more_rows(answer, shown);
  for (std::size_t i = 0; i < answer.aggregates.size(); ++i) {
    Value& value = rest.values.emplace_back();
    if (answer.rows.size() < answer.groups ||
        (answer.aggregates[i] != "count" && !answer.aggregates[i].starts_with("sum(")))
      continue;
    ExactSum total;
    double share = 0;
    bool exact = true;
    bool exact_share = true;
    for (const Row& row : std::span(answer.rows).subspan(shown)) {
      const Interval own_share = row.values[i].share.value_or(Interval{});
      total.add(number_of(row.values[i]));
      share += own_share.estimate.value_or(0);
      exact = exact && row.values[i].exact;
      exact_share = exact_share && own_share.exact;
    }
    // These bounds are never shown. They only say how far to round.
    const auto roughly = [](double number) { return Interval{number, number * 0.9, number * 1.1}; };
    value = exact ? exact_value(total.value()) : Value{roughly(total.value().real())};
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
    sentences.push_back(answer.size_needed ? fmt::format("{} does not meet --error {}; sketch with --size {}.", error,
                                                         *answer.error_wanted, size_option(*answer.size_needed))
                                           : fmt::format("{} meets --error {}.", error, *answer.error_wanted));
  }
  sentences.insert(sentences.end(), answer.notes.begin(), answer.notes.end());
  for (const std::string& why : answer.left_out) sentences.push_back(fmt::format("Left out: {}.", why));
  return sentences;
}

std::string render_answer(const Answer& answer, const Style& style, bool all_rows) {
  if (style.format == Format::json) return render_json(answer_json(answer));
  if (style.format == Format::csv) return answer_csv(answer, style, true);
  return answer_table(answer, all_rows ? SIZE_MAX : kTableRows, true).render(style) + explanation(answer, style);
}

std::string RowPrinter::rows(const Answer& answer) {
  if (answer.rows.empty()) return "";
  const bool first = !std::exchange(begun_, true);
  if (style_.format == Format::csv) return answer_csv(answer, style_, first);
  std::string text;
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
