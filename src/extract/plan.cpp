#include "extract/plan.hpp"

#include <fmt/format.h>

#include "base/fail.hpp"
#include "base/invariant.hpp"
#include "extract/column_types.hpp"
#include "query/plan/columns.hpp"

namespace statsreduce {
namespace {

Query as_query(const Extraction& extraction, const std::string& base) {
  return {.base = base,
          .namespaces = extraction.namespaces,
          .decimal_comma = extraction.decimal_comma,
          .skip_non_numeric = extraction.skip_non_numeric,
          .thousands = extraction.thousands,
          .where = extraction.where};
}

}  // namespace

ExtractPlan::ExtractPlan(Extraction extraction, const std::string& base)
    : asked(std::move(extraction)), query(as_query(asked, base)) {
  if (asked.format == RowFormat::xml) {
    if (!asked.select.empty())
      fail(Fault::usage, "XML output holds whole records; leave out --select, or choose another format");
    query.dimensions.push_back(parse_expression("."));
  }
  std::set<std::string> names;
  for (const std::string& text : asked.select) {
    const Named named = split_name(text);
    if (!names.insert(named.name).second) fail(Fault::usage, "two columns have the name {}", quote(named.name));
    Expression value = parse_option("select", named.expression, asked.namespaces);
    if (value.reads_position())
      fail(Fault::usage,
           "position() and last() count only within a predicate. For a row's place, select $line, or "
           "count(preceding-sibling::*) + 1");
    const ColumnType type = asked.format == RowFormat::csv ? ColumnType{CellType::text, true} : type_by_form(value);
    query.dimensions.push_back(value);
    const std::optional<std::size_t> nodes = start_for(value, std::nullopt);
    columns.push_back({.named = {named.name, type}, .value = std::move(value), .nodes = nodes});
  }
}

void ExtractPlan::use_summary(const Outline& outline) {
  has_summary = true;
  if (asked.format == RowFormat::xml) return;
  if (asked.select.empty()) return add_all_fields(outline);
  const bool is_csv = asked.format == RowFormat::csv;
  if (is_csv && asked.schema.empty()) return;
  const PathIndex index(outline.summary);
  const Reach reach(query, outline, index, Evidence::documents, {.has_unseen_paths = true});
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const SummaryType found = type_by_summary(columns[i].value, reach.dimensions[i], reach);
    columns[i].named.type = {found.type.cell, found.type.is_list || is_csv};
    columns[i].may_have_several = found.may_have_several && !is_csv;
  }
  find_numbers_with_marks(reach);
}

void ExtractPlan::find_numbers_with_marks(const Reach& reach) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].key_values || !has_number_marks(query.dimensions[i], reach)) continue;
    columns[i].has_number_marks = true;
    columns[i].named.type.cell = CellType::real;
  }
}

void ExtractPlan::add_all_fields(const Outline& outline) {
  const PathIndex index(outline.summary);
  const Reach reach(query, outline, index, Evidence::documents);
  std::vector<PathId> bases;
  for (const Place& place : reach.base.places) {
    if (place.text || place.path == 0)
      fail(Fault::usage, "{} has no fields; name the columns with --select", quote(query.base.source));
    if (bases.empty() || bases.back() != place.path) bases.push_back(place.path);
  }
  RecordSchema schema = schema_of(index, bases);
  notes = std::move(schema.notes);
  if (schema.columns.empty())
    fail(Fault::usage, "{} has no fields that can be columns; name them with --select. {}", quote(query.base.source),
         fmt::join(notes, " "));
  for (const FieldColumn& field : schema.columns) columns.push_back(plan_for(field));
  find_numbers_with_marks(reach);
  if (asked.schema.empty()) return;
  for (const FieldColumn& field : schema.unlisted_keys) unlisted_keys.push_back(plan_for(field));
  for (const std::string& element : schema.without_text) {
    Expression text = parse_expression(element + "/text()");
    const std::optional<std::size_t> nodes = start_for(text, std::nullopt);
    unlisted_texts.push_back({.value = std::move(text), .nodes = nodes});
  }
}

ColumnPlan ExtractPlan::plan_for(const FieldColumn& field) {
  const std::string& value = field.other_keys ? field.other_keys->value : field.value;
  ColumnPlan column{field.column, std::nullopt, parse_expression(value), std::nullopt, field.may_have_several};
  query.dimensions.push_back(field.each.empty() ? column.value
                                                : parse_expression(fmt::format("({})/{}", field.each, value)));
  if (!field.each.empty()) {
    const Expression each = parse_expression(field.each);
    const std::optional<std::size_t> last_step = start_for(each, std::nullopt);
    invariant(last_step.has_value(), "a repeating child lies below its record");
    column.each = add_start({last_step, each, true});
  }
  column.nodes = start_for(column.value, column.each);
  if (field.other_keys) column.key_values = {parse_expression(field.other_keys->key), field.other_keys->own_columns};
  return column;
}

std::optional<std::size_t> ExtractPlan::start_for(const Expression& path, std::optional<std::size_t> from) {
  // What a predicate converts is counted for each row that reads it, which a start does not know.
  if (path.operation != Operation::path || !path.goes_down() ||
      (query.number_rule().leaves_notes() && !asked.select.empty()))
    return std::nullopt;
  for (const PathStep& step : path.steps) {
    Expression one_step = path;
    one_step.steps = {step};
    from = add_start({from, std::move(one_step)});
  }
  return from;
}

std::size_t ExtractPlan::add_start(ColumnStart start) {
  const std::pair key(start.from, start.path.steps.back().name_hash);
  for (auto [known, end] = known_starts_.equal_range(key); known != end; ++known) {
    if (starts[known->second].path == start.path && starts[known->second].is_each == start.is_each)
      return known->second;
  }
  known_starts_.emplace(key, starts.size());
  starts.push_back(std::move(start));
  return starts.size() - 1;
}

std::vector<NamedColumn> ExtractPlan::named_columns() const {
  std::vector<NamedColumn> named;
  named.reserve(columns.size() + 1);
  for (const ColumnPlan& column : columns) named.push_back(column.named);
  if (!has_weight) return named;
  // The record's own field gives way.
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::any_of(named,
                               [&](const NamedColumn& other) { return ascii_lower(other.name) == ascii_lower(name); });
  };
  for (NamedColumn& column : named) {
    if (ascii_lower(column.name) != "weight") continue;
    std::string name = column.name;
    while (is_taken(name)) name += '_';
    column.name = name;
  }
  named.push_back({"weight", {CellType::real}});
  return named;
}

Projection ExtractPlan::projection() const {
  Projection projection;
  const Projection::Selectors bases = projection.add(query.base);
  std::map<std::size_t, Projection::Selectors> children;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    if (starts[i].is_each) children[i] = projection.add(starts[i].path, bases);
  }
  const auto add_column = [&](const ColumnPlan& column) {
    const Projection::Selectors& from = column.each ? children[*column.each] : bases;
    projection.add(column.value, from);
    if (column.key_values) projection.add(column.key_values->key, from);
  };
  std::ranges::for_each(columns, add_column);
  std::ranges::for_each(unlisted_keys, add_column);
  if (!unlisted_texts.empty()) projection.keep_text_that_is_not_blank();
  if (asked.format == RowFormat::xml) projection.keep_all_elements();
  return projection;
}

bool wants_summary(const Extraction& extraction) {
  if (extraction.format == RowFormat::xml) return false;
  return extraction.select.empty() || extraction.format != RowFormat::csv;
}

std::string main_record_of(const Outline& outline) {
  const PathIndex index(outline.summary);
  const PathId record = main_record(index);
  if (record == 0)
    fail(Fault::usage, "no element stands out as the record; name one with --base. `describe` shows the paths");
  return index.query_text(record);
}

void check(const Extraction& extraction) {
  std::ignore = ExtractPlan(extraction, extraction.base.empty() ? "/*" : extraction.base);
}

std::optional<RowFormat> row_format_of(std::string_view path) {
  while (path.ends_with('/')) path.remove_suffix(1);
  static const std::map<std::string, RowFormat, std::less<>> endings{
      {".csv", RowFormat::csv},         {".jsonl", RowFormat::jsonl}, {".ndjson", RowFormat::jsonl},
      {".parquet", RowFormat::parquet}, {".xml", RowFormat::xml},     {".osm", RowFormat::xml}};
  const auto found = endings.find(ascii_lower(path.substr(std::min(path.rfind('.'), path.size()))));
  return found != endings.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace statsreduce
