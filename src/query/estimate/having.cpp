#include "query/estimate/having.hpp"

#include <fmt/core.h>

#include "query/plan/columns.hpp"
#include "statistics/cells.hpp"
#include "xml/decode.hpp"

namespace statsreduce {

void RowFilter::add(const Row& row) {
  if (plan_.having.empty()) return stays_.push_back(1);
  const auto add_attribute = [&](AnswerColumn column, std::string_view text) {
    xml_ += fmt::format(" {}=\"", attribute_name(column));
    append_escaped(xml_, text);
    xml_ += '"';
  };
  xml_ += "<row";
  for (std::size_t i = 0; i < row.key.size(); ++i) {
    if (const std::optional<std::string>& part = row.key[i]) add_attribute({AnswerColumn::dimension, i}, *part);
  }
  for (std::size_t i = 0; i < row.values.size(); ++i) {
    const Value& value = row.values[i];
    if (value.estimate) {
      add_attribute({AnswerColumn::measure, i}, number_of(value).text());
    } else if (value.dates) {
      add_attribute({AnswerColumn::measure, i}, value.dates->estimate);
    }
  }
  xml_ += "/>";
  if (xml_.size() > 64 << 10) judge();
}

void RowFilter::judge() {
  const Shard nowhere;
  Batch batch;
  std::string copy;
  batch.tree.set_origin({0, &nowhere});
  shredder_.add_copy(batch.tree, std::exchange(xml_, {}), copy);
  Focus rows;
  for (NodeId id = 1; id < batch.tree.size(); id = batch.tree.end(id)) rows.nodes.push_back(id);
  Converter converter({});
  Evaluator evaluator(batch, converter);
  Truths stays(rows.size(), 1);
  for (const Expression& condition : plan_.having)
    std::ranges::transform(stays, evaluator.truths(condition, rows), stays.begin(), std::logical_and());
  stays_.insert(stays_.end(), stays.begin(), stays.end());
}

Truths RowFilter::finish() && {
  if (!xml_.empty()) judge();
  return std::move(stays_);
}

}  // namespace statsreduce
