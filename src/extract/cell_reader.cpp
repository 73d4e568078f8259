#include "extract/cell_reader.hpp"

#include "base/fail.hpp"
#include "rows/json_values.hpp"

namespace statsreduce {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

void append_json_text(std::string& json, std::string_view text) {
  const std::size_t before = json.size();
  json.resize(before + json_value_room(text.size()));
  json.resize(static_cast<std::size_t>(write_json_text(text, json.data() + before) - json.data()));
}

/// A key that comes several times has a list.
void append_object(std::string& json, std::vector<Pair>& pairs) {
  std::ranges::stable_sort(pairs, {}, &Pair::first);
  json += '{';
  for (auto pair = pairs.begin(); pair != pairs.end();) {
    const auto end = std::find_if(pair, pairs.end(), [&](const Pair& next) { return next.first != pair->first; });
    const bool is_list = end - pair > 1;
    append_json_text(json, pair->first);
    json += is_list ? ":[" : ":";
    for (; pair != end; ++pair) {
      append_json_text(json, pair->second);
      json += ',';
    }
    if (is_list) json.insert(json.end() - 1, ']');
  }
  json.back() = '}';
}

}  // namespace

CellReader::CellReader(const ExtractPlan& plan, const Batch& batch, Converter& converter, std::uint64_t most_rows)
    : plan_(plan),
      batch_(batch),
      converter_(converter),
      evaluator_(batch, converter),
      rows_(own_base_nodes(plan.query.base, batch, evaluator_)),
      reached_(plan.starts.size()) {
  if (size() <= most_rows) return;
  rows_.units.resize(most_rows);
  rows_.focus.nodes.resize(most_rows);
  rows_.focus = evaluator_.focus_on(std::move(rows_.focus.nodes));
}

const CellReader::Reached& CellReader::reached(std::size_t start) {
  std::optional<Reached>& known = reached_[start];
  if (known) return *known;
  const auto& [from, step, is_each] = plan_.starts[start];
  Nodes found;
  if (!from) {
    found = evaluator_.nodes(step, rows_.focus);
  } else if (plan_.starts[*from].is_each) {
    found = evaluator_.nodes(step, children(*from).focus);
  } else {
    const Reached& before = reached(*from);
    found = reached_from(before.rows, evaluator_.nodes(step, before.focus));
  }
  return known.emplace(Reached{std::move(found.rows), {std::move(found.items)}});
}

Texts CellReader::values(const ColumnPlan& column, const Focus& focus) {
  Texts found = as_written(column, focus);
  if (!column.has_number_marks) return found;
  converter_.weight = 1;
  for (std::string_view& text : found.items) {
    const Number number = converter_.number(trim(text), column.named.name);
    text = number.is_missing() ? "" : evaluator_.keep(number.text());
  }
  return found;
}

Texts CellReader::as_written(const ColumnPlan& column, const Focus& focus) {
  if (!column.nodes) return evaluator_.texts(column.value, focus);
  const Reached& nodes = reached(*column.nodes);
  return evaluator_.values_of({nodes.focus.nodes, nodes.rows});
}

Cells CellReader::read(const ColumnPlan& column) {
  if (!column.each) return {values(column, rows_.focus)};
  const Reached& each = children(*column.each);
  return column.key_values ? as_json(column, *column.key_values, each) : aligned(column, each);
}

Cells CellReader::aligned(const ColumnPlan& column, const Reached& each) {
  const Texts found = values(column, each.focus);
  Cells cells{{std::vector<std::string_view>(found.size()), each.rows}, Truths(found.size())};
  for (std::size_t child = 0; child < found.size(); ++child) {
    if (found[child].size() > 1)
      fail(Fault::usage,
           "the column {} has a second value within one {}, which the schema does not allow; leave out --schema",
           quote(column.named.name), plan_.starts[column.each.value_or(0)].path.source);
    cells.is_null[child] = found[child].empty() ? 1 : 0;
    if (!found[child].empty()) cells.values.items[child] = found[child][0];
  }
  return cells;
}

Cells CellReader::as_json(const ColumnPlan& column, const ColumnPlan::KeyValues& pairs, const Reached& each) {
  const Texts keys = evaluator_.texts(pairs.key, each.focus);
  const Texts found = values(column, each.focus);
  Cells cells;
  std::vector<Pair> others;
  std::string json;
  for (const Slice row : each.rows) {
    others.clear();
    for (std::uint32_t child = row.begin; child < row.end; ++child) {
      const std::string_view key = keys[child].empty() ? "" : keys[child][0];
      if (!std::ranges::binary_search(pairs.own_columns, key, std::less<>()))
        others.emplace_back(key, found[child].empty() ? "" : found[child][0]);
    }
    const std::uint32_t begin = cells.values.mark();
    if (!others.empty()) {
      json.clear();
      append_object(json, others);
      cells.values.items.push_back(evaluator_.keep(json));
    }
    cells.values.add_row_since(begin);
  }
  return cells;
}

Cells CellReader::weights() {
  Cells cells;
  for (const std::uint32_t unit : rows_.units)
    cells.values.add_row_of(evaluator_.keep(format_number(1 / batch_.units[unit].probability)));
  return cells;
}

}  // namespace statsreduce
