#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "statsreduce/error.hpp"

namespace statsreduce {

struct STATSREDUCE_API Aggregate {
  enum Kind { count, sum, avg, min, max, median, quantile, distinct, stddev };
  Kind kind = count;
  std::string measure;    ///< XPath, from each base node, and perhaps `as NAME`. Empty for `count`.
  double fraction = 0.5;  ///< For `quantile`; a `median` ignores it.

  /// As results name it: `count`, `sum(sales/@value)`, `quantile(0.9, price)`, or the name after `as`.
  [[nodiscard]] std::string name() const;
};

/// Select the `base` nodes, group them `by` some values, and aggregate. Expressions are XPath 1.0 with additions.
struct Query {
  std::string base;                               ///< A relative path matches at any depth.
  std::vector<std::string> by;                    ///< Each may end with `as NAME`.
  std::vector<Aggregate> aggregates;              ///< None means a count.
  std::map<std::string, std::string> namespaces;  ///< Prefix to URI.
  std::string sort;                               ///< `key`, or a column; empty for the first aggregate.
  std::optional<std::size_t> limit;
  double confidence = 0.95;
  std::optional<double> error;  ///< The error that the user wants; the answer says whether it is met.
  bool decimal_comma = false;
  bool skip_non_numeric = false;
  bool from_nodes = false;          ///< Answer from the node sample (Algorithm 3) and not from the records.
  std::string thousands;            ///< The character between groups of digits, as in `1,234.5`.
  std::vector<std::string> where;   ///< Further predicates on the base.
  std::vector<std::string> having;  ///< Conditions on the answer's columns, such as `count >= 20`.
  bool ascending = false;           ///< Sort the least first.
  bool approximate = false;         ///< For `Collection::query`: answer from a sketch, although the XML is at hand.
  /// If not 0, an exact answer holds at most this many rows, and `Answer::rows_from` makes the others when asked.
  std::size_t page_rows = 0;
};

struct NamedQuery {
  std::string name;
  Query query;
};

/// Refuses a query that no data could answer, as one with a mistake in its XPath. For a check before a long pass.
STATSREDUCE_API void check(const Query& query);

/// The options that ask it on a command line, quoted for a shell.
STATSREDUCE_API std::string as_options(const Query& query);

/// An estimate and its bounds; what does not exist is empty.
struct Interval {
  std::optional<double> estimate, low, high;
  /// It follows from exact figures, and all three are equal. Equal bounds alone do not make it so.
  bool exact = false;

  static Interval exactly(std::optional<double> value) { return {value, value, value, true}; }
  [[nodiscard]] bool is_exact() const { return exact; }
};

/// One aggregate of one group.
struct Value : Interval {
  /// In place of the numbers, for the least or greatest of dates. An empty string does not exist.
  struct Dates {
    std::string estimate, low, high;
  };
  std::optional<Dates> dates;
  std::optional<Interval> share;    ///< Of the same aggregate over all base nodes.
  std::optional<Interval> density;  ///< Among all elements.
  std::optional<double> missing;    ///< Selected values that were missing.
  /// Named parts of the error, or other figures that go with the value.
  std::map<std::string, double> parts;
  /// All digits of an exact integer that is too large for a double. Else empty.
  std::string digits;
};

struct Row {
  std::vector<std::optional<std::string>> key;  ///< Empty where the base node has no value.
  std::uint64_t support = 0;                    ///< The kept records behind the row.
  bool thin = false;          ///< Estimated from five records or fewer; for a window, too wide to be of use.
  std::vector<Value> values;  ///< One for each aggregate.
  std::string from, to;       ///< For a window.
};

struct Answer {
  std::vector<std::string> dimensions;
  std::vector<std::string> aggregates;
  std::vector<Row> rows;
  std::size_t groups = 0;       ///< After `having`, and before any limit.
  std::vector<double> missing;  ///< For each aggregate, over all groups. Empty for windows.
  bool exact = false;
  bool windows = false;                      ///< The rows are windows of a stream.
  std::map<std::string, double> parameters;  ///< Of the stream's sketch.
  double confidence = 0.95;
  std::optional<double> l1_bound;  ///< On the summed error of an aggregate's shares: the largest of those bounds.
  std::optional<Row> unseen;       ///< What any one group that is not listed could hold, if there may be such groups.

  /// Given `Query::error`: the error reached and, if that is too large, the sample size that would do. There is none if
  /// reading the XML exactly is cheaper than a sketch of that size.
  std::optional<double> error_wanted, error_reached;
  std::optional<std::uint64_t> size_needed;

  std::vector<std::string> left_out;  ///< Inputs that could not be read, and are not in this answer.
  std::vector<std::string> notes;

  double skipped = 0;           ///< Values that `skip_non_numeric` left out; an estimate if the answer is one.
  bool groups_overlap = false;  ///< A base node can be in several groups, so the shares add up to more than 1.
  std::vector<bool> adds_up;    ///< For each aggregate: it is a count or a sum.

  bool exact_is_cheaper = false;  ///< See `size_needed`.

  /// Set if `rows` is only the first page. Gives the page that starts with that row, which is empty past the last.
  std::function<std::vector<Row>(std::size_t first)> rows_from;
};

/// One of several queries, with its answer or with why it has none.
struct Outcome {
  std::string name;
  std::string command;  ///< The options that ask it alone.
  Answer answer;
  std::optional<Error> error;
  bool limited = false;  ///< The query says how many rows to show.
};

}  // namespace statsreduce
