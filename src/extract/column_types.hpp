#pragma once

#include "query/analysis/reach.hpp"
#include "rows/columns.hpp"

// The type of a selected column.

namespace statsreduce {

/// With nothing known of the data: a path is one text.
ColumnType type_by_form(const Expression& expression);

struct SummaryType {
  ColumnType type;
  bool may_have_several = false;  ///< It is no list, unless a key comes twice in one element.
};

/// `facts` are the expression's, from the base nodes.
SummaryType type_by_summary(const Expression& expression, const Facts& facts, const Reach& reach);

/// Whether a path's values seem to be numbers that `--decimal-comma` or `--thousands` is needed for, or would change.
bool has_number_marks(const Expression& expression, const Reach& reach);

}  // namespace statsreduce
