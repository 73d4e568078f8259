#include "output/answer_files.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "output/table.hpp"
#include "rows/csv_cell.hpp"
#include "statistics/cells.hpp"

namespace statsreduce {
namespace {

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

void add_value(Csv& csv, const Value& value) {
  if (value.dates) {
    csv.text(value.dates->estimate).text(value.dates->low).text(value.dates->high);
  } else if (!value.digits.empty()) {
    csv.text(value.digits).text(value.digits).text(value.digits);
  } else {
    csv.interval(value);
  }
}

bool has_key_beyond_ascii(const Answer& answer) {
  bool found = false;
  for_each_page(answer, 0, [&](std::span<const Row> rows) {
    for (const Row& row : rows) {
      for (const auto& part : row.key) found = found || needs_byte_order_mark(part.value_or(""));
    }
  });
  return found;
}

}  // namespace

void for_each_page(const Answer& answer, std::size_t first, const std::function<void(std::span<const Row>)>& visit) {
  visit(std::span(answer.rows).subspan(first));
  if (!answer.rows_from) return;
  for (std::size_t next = answer.rows.size();;) {
    const std::vector<Row> page = answer.rows_from(next);
    if (page.empty()) return;
    visit(page);
    next += page.size();
  }
}

bool has_shares(const Answer& answer, std::size_t column) {
  return std::ranges::any_of(answer.rows, [&](const Row& row) { return row.values[column].share.has_value(); });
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
                            {"size_needed", answer.size_needed ? Json(*answer.size_needed) : Json()},
                            {"exact_is_cheaper", answer.exact_is_cheaper}};
  }
  if (answer.skipped > 0) json["skipped"] = to_json(answer.skipped);
  if (answer.groups_overlap) json["groups_overlap"] = true;
  if (!answer.left_out.empty()) json["left_out"] = answer.left_out;
  if (!answer.notes.empty()) json["notes"] = answer.notes;
  return json;
}

void write_answer_json(const Answer& answer, const WriteText& write) {
  Json json = answer_json(answer);
  if (!answer.rows_from) return write(render_json(json));
  json.erase("rows");
  std::string text = "{\"rows\": [";
  const char* separator = "\n  ";
  for_each_page(answer, 0, [&](std::span<const Row> rows) {
    for (const Row& row : rows) text.append(std::exchange(separator, ",\n  ")).append(compact(row_json(answer, row)));
    write(std::exchange(text, {}));
  });
  write("\n ]," + render_json(json).substr(1));
}

void write_answer_csv(const Answer& answer, const Style& style, bool heading, const WriteText& write) {
  Csv csv(style);
  std::vector<bool> shares;
  for (std::size_t i = 0; i < answer.aggregates.size(); ++i) shares.push_back(has_shares(answer, i));
  if (heading) {
    if (answer.windows) csv.text("from").text("to");
    for (const std::string& dimension : answer.dimensions) csv.text(csv_title(dimension, style.verbatim));
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const std::string& name = answer.aggregates[i];
      csv.text(name).text(name + " low").text(name + " high");
      if (shares[i]) csv.text(name + " share").text(name + " share low").text(name + " share high");
    }
    if (answer.windows) csv.text("sampling error").text("sketch error");
    csv.text("support").end_row();
    const bool may_have_mark = !style.terminal && !style.verbatim;
    if (may_have_mark && (needs_byte_order_mark(csv.rows()) || has_key_beyond_ascii(answer))) write(kByteOrderMark);
  }
  const auto add_row = [&](const Row& row) {
    if (!row.to.empty()) csv.text(row.from).text(row.to);
    for (const auto& part : row.key) csv.text(part.value_or(""));
    for (std::size_t i = 0; i < shares.size(); ++i) {
      add_value(csv, row.values[i]);
      if (shares[i]) csv.interval(row.values[i].share.value_or(Interval{}));
    }
    if (answer.windows)
      csv.number(row.values[0].parts.at("sampling_error")).number(row.values[0].parts.at("sketch_error"));
    csv.number(static_cast<double>(row.support)).end_row();
  };
  for_each_page(answer, 0, [&](std::span<const Row> rows) {
    std::ranges::for_each(rows, add_row);
    write(std::exchange(csv, Csv(style)).rows());
  });
}

std::string outcomes_csv(std::span<const Outcome> outcomes, const Style& style) {
  std::size_t keys = 0;
  for (const Outcome& outcome : outcomes) keys = std::max(keys, outcome.answer.dimensions.size());
  Csv csv(style);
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
  return csv.finish();
}

}  // namespace statsreduce
