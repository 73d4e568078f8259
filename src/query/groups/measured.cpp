#include "query/groups/measured.hpp"

#include <algorithm>

namespace statsreduce {
namespace {

/// For a distinct count or an extreme, whose values need not be numbers.
Measured read_texts(const Measure& measure, Texts texts, const Weights& of_rows, std::string_view where,
                    Converter& converter) {
  const Weights weights = weights_of_items(texts.rows, texts.items.size(), of_rows);
  Measured found{{std::vector(texts.items.size(), Number::missing()), std::move(texts.rows)}};
  const bool is_distinct = measure.aggregate.kind == Aggregate::distinct;
  found.texts.resize(texts.items.size());
  for (std::size_t i = 0; i < texts.items.size(); ++i) {
    const std::string_view text = trim(texts.items[i]);
    if (!weights.empty()) converter.weight = weights[i];
    if (is_distinct) {
      found.texts[i] = text;
    } else if (sorts_as_date(text)) {
      converter.count_as_read(where);
      found.texts[i] = text;
    } else {
      found.numbers.items[i] = converter.number(text, where);
    }
  }
  return found;
}

Measured measure_whole(const Measure& measure, const Focus& focus, Evaluator& evaluator, Converter& converter) {
  const Expression& expression = measure.expression;
  const bool is_numeric = expression.type == Type::numbers || expression.type == Type::truth;
  if (measure.wanted() == Wanted::number || (measure.is_extreme() && is_numeric))
    return {evaluator.numbers(expression, focus)};
  return read_texts(measure, evaluator.texts(expression, focus, measure.wanted()), focus.weights, expression.source,
                    converter);
}

/// Of each row's nodes, those in its unit.
Nodes within_units(const Nodes& nodes, const BaseRows& rows, const Batch& batch) {
  Nodes within;
  for (std::size_t row = 0; row < nodes.size(); ++row) {
    const UnitNodes& unit = batch.units[rows.units[row]];
    const std::uint32_t begin = within.mark();
    within.items.insert(within.items.end(), std::ranges::lower_bound(nodes[row], unit.begin),
                        std::ranges::lower_bound(nodes[row], unit.end));
    within.add_row_since(begin);
  }
  return within;
}

Measured measure_parts(const Measure& measure, const BaseRows& rows, const Batch& batch, Evaluator& evaluator,
                       Converter& converter) {
  const Expression& path = *measure.nodes_in_parts();
  Nodes nodes = evaluator.nodes_by_unit(path, rows.focus);
  if (!rows.is_own.empty()) nodes = within_units(nodes, rows, batch);
  std::vector<Number> totals(nodes.size());
  if (measure.expression.operation == Operation::count) {
    std::ranges::transform(nodes.rows, totals.begin(), [](Slice row) { return Number(row.size()); });
    return {one_for_each(std::move(totals))};
  }
  Weights weights;
  if (converter.is_logging()) {
    for (const std::uint32_t unit : rows.units) weights.push_back(1 / batch.units[unit].probability);
  }
  Measured found = measure.wanted() == Wanted::number
                       ? Measured{evaluator.numbers_of(std::move(nodes), weights, path.source)}
                       : read_texts(measure, evaluator.values_of(std::move(nodes)), weights, path.source, converter);
  if (!measure.is_total_of_parts()) return found;
  const auto add = [](ExactSum& sum, Number term) {
    if (!term.is_missing()) sum.add(term);
  };
  std::vector<ExactSum> sums = fold_rows<ExactSum>(found.numbers, add, [](const ExactSum& sum) { return sum; });
  std::ranges::transform(sums, totals.begin(), &ExactSum::value);
  return {one_for_each(std::move(totals)), {}, std::move(sums)};
}

}  // namespace

Measured measure_rows(const Measure& measure, const BaseRows& rows, const Batch& batch, Evaluator& evaluator,
                      Converter& converter) {
  if (measure.nodes_in_parts() != nullptr && batch.source != Batch::Source::node_sample)
    return measure_parts(measure, rows, batch, evaluator, converter);
  if (rows.is_own.empty()) return measure_whole(measure, rows.focus, evaluator, converter);
  const RowNumbers own = rows_where(rows.is_own, true);
  Measured found = measure_whole(measure, rows.focus.part(own), evaluator, converter);
  std::vector<Slice> all(rows.units.size());
  for (std::size_t i = 0; i < own.size(); ++i) all[own[i]] = found.numbers.rows[i];
  found.numbers.rows = std::move(all);
  return found;
}

}  // namespace statsreduce
