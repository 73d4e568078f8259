#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "query/analysis/reach.hpp"
#include "query/plan/plan.hpp"
#include "schema/record_schema.hpp"
#include "statsreduce/extract.hpp"
#include "tree/projection.hpp"

namespace statsreduce {

/// Nodes that columns start from. A record's fields have most of their steps in common, and each is taken once.
struct ColumnStart {
  std::optional<std::size_t> from;  ///< An earlier start, or else the base.
  Expression path;
  bool is_each = false;  ///< A repeating child: what starts here has a row for each of its nodes.
};

/// How one column is found.
struct ColumnPlan {
  /// One JSON object of the key/value children whose keys have no columns.
  struct KeyValues {
    Expression key;
    std::vector<std::string> own_columns;  ///< Sorted.
  };

  NamedColumn named;
  std::optional<std::size_t> each;  ///< Among the plan's starts: the repeating child that `value` starts from.
  Expression value;
  std::optional<KeyValues> key_values;
  bool may_have_several = false;     ///< It is no list so far, but the summary cannot promise that.
  bool has_number_marks = false;     ///< Its values are numbers by `--decimal-comma` or `--thousands`.
  std::optional<std::size_t> nodes;  ///< If `value` is a plain path: the start that is its last step.
};

/// An extraction, with its base and columns settled.
struct ExtractPlan {
  /// `base` is the extraction's own, or the main record. The selected columns get the types that need no summary.
  ExtractPlan(Extraction extraction, const std::string& base);

  /// For every field of the record, and for the types of selected columns. `outline` must have the facts of fields.
  void use_summary(const Outline& outline);

  Extraction asked;
  /// The same as a query, whose dimensions are all that is read. So `Reach` can say whether a pass held enough at once.
  QueryPlan query;
  std::vector<ColumnStart> starts;
  std::vector<ColumnPlan> columns;
  // With a given schema: columns that are not written, and so must stay empty.
  std::vector<ColumnPlan> unlisted_keys, unlisted_texts;
  bool has_weight = false;  ///< A last column says how many rows each stands for.
  bool has_summary = false;
  std::vector<std::string> notes;

  [[nodiscard]] std::vector<NamedColumn> named_columns() const;
  /// It must not outlive the plan.
  [[nodiscard]] Projection projection() const;

 private:
  void add_all_fields(const Outline& outline);
  void find_numbers_with_marks(const Reach& reach);
  ColumnPlan plan_for(const FieldColumn& field);
  /// Nothing unless it is a path down from the context node.
  std::optional<std::size_t> start_for(const Expression& path, std::optional<std::size_t> from);
  std::size_t add_start(ColumnStart start);

  std::multimap<std::pair<std::optional<std::size_t>, std::uint64_t>, std::size_t>
      known_starts_;  ///< By `from` and a name.
};

/// Whether the columns, or their types, are to come from a summary.
bool wants_summary(const Extraction& extraction);

/// As a path to give `--base`.
std::string main_record_of(const Outline& outline);

}  // namespace statsreduce
