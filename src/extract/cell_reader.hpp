#pragma once

#include <vector>

#include "extract/plan.hpp"
#include "query/groups/base_rows.hpp"

namespace statsreduce {

/// The columns of one batch's rows. Their texts last as long as it does.
class CellReader {
 public:
  /// Takes the first `most_rows` base nodes.
  CellReader(const ExtractPlan& plan, const Batch& batch, Converter& converter, std::uint64_t most_rows);

  [[nodiscard]] const BaseRows& rows() const { return rows_; }
  [[nodiscard]] std::size_t size() const { return rows_.units.size(); }
  [[nodiscard]] const Evaluator& evaluator() const { return evaluator_; }

  Cells read(const ColumnPlan& column);
  Cells weights();

 private:
  /// What one of the plan's starts gives. The focus has its items.
  struct Reached {
    std::vector<Slice> rows;
    Focus focus;
  };

  const Reached& reached(std::size_t start);
  [[nodiscard]] const Reached& children(std::size_t each) { return reached(plan_.starts[each].from.value_or(0)); }
  Texts values(const ColumnPlan& column, const Focus& focus);
  Texts as_written(const ColumnPlan& column, const Focus& focus);
  Cells aligned(const ColumnPlan& column, const Reached& each);
  Cells as_json(const ColumnPlan& column, const ColumnPlan::KeyValues& pairs, const Reached& each);

  const ExtractPlan& plan_;
  const Batch& batch_;
  Converter& converter_;
  Evaluator evaluator_;
  BaseRows rows_;
  std::vector<std::optional<Reached>> reached_;
};

}  // namespace statsreduce
