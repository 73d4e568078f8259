#pragma once

#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

#include "columns/axes.hpp"
#include "columns/slices.hpp"
#include "tree/batch.hpp"
#include "xpath/expression.hpp"

namespace statsreduce {

/// The context nodes from which an expression is evaluated: one for each row of its result.
struct Focus {
  struct Position {
    std::uint32_t place = 1;
    std::uint32_t of = 1;
  };

  std::vector<NodeId> nodes;
  Weights weights;
  std::vector<Position> positions;  ///< Empty if each is alone.

  [[nodiscard]] std::size_t size() const { return nodes.size(); }
  [[nodiscard]] Focus part(const RowNumbers& rows) const;
};

/// XPath 1.0 and our additions, on one batch, a column at a time. Each operator takes all rows through one tight loop:
///
///   focus          order#3  order#6  order#9
///   line           [4]      [7, 8]   []
///   line/@qty      ["2"]    ["1", "5"]  []
///   line/@qty > 4  false    true     false
///
/// The right side of `and`, and its like, sees only the rows that need it. What does not depend on the context runs
/// once. Texts last as long as the evaluator and its batch.
class Evaluator {
 public:
  Evaluator(const Batch& batch, Converter& converter)
      : batch_(batch), tree_(batch.tree), converter_(converter), namespaces_(batch.tree) {}

  /// Those nodes, each with the weight of its unit. One that is only context here has its turn in another batch.
  [[nodiscard]] Focus focus_on(std::vector<NodeId> nodes) const;

  Nodes nodes(const Expression& expression, const Focus& focus) { return follow(expression, focus, Way::plain); }
  /// For a path that several batches may each follow a part of: what its predicates convert counts only in its own
  /// unit.
  Nodes nodes_by_unit(const Expression& expression, const Focus& focus) {
    return follow(expression, focus, Way::by_unit);
  }
  /// Nodes' values come trimmed, unless they are wanted as written or for their length.
  Texts texts(const Expression& expression, const Focus& focus, Wanted wanted = Wanted::text);
  Numbers numbers(const Expression& expression, const Focus& focus);
  Truths truths(const Expression& expression, const Focus& focus);

  /// Their values, trimmed.
  Texts values_of(Nodes nodes);
  /// The same as numbers. `weights` are the rows', and `where` is the expression that gave the nodes.
  Numbers numbers_of(Nodes nodes, const Weights& weights, std::string_view where);
  /// Where a node starts in its shard, if that is known.
  [[nodiscard]] std::optional<std::uint64_t> offset_of(NodeId id) const;
  /// The same for many, with 0 for an unknown place.
  [[nodiscard]] std::vector<std::uint64_t> offsets_of(std::span<const NodeId> nodes) const;
  /// A copy that lasts.
  std::string_view keep(std::string_view text);

 private:
  enum class Way : std::uint8_t { plain, by_unit, only_existence };

  // paths.cpp
  Nodes follow(const Expression& expression, const Focus& focus, Way way);
  Nodes take_step(const PathStep& step, std::span<const NodeId> sources, const Weights& weights, Way way);
  void apply_predicates(const PathStep& step, Nodes& nodes, const Weights& weights, Way way);
  void filter(const Expression& condition, Nodes& nodes, const Weights& weights, Way way);
  Nodes choose_by_position(const Expression& predicate, const Nodes& nodes, bool backwards, const Weights& weights,
                           Way way);

  // evaluator.cpp
  /// It lasts until the next call.
  [[gnu::always_inline]] std::string_view passing_value(NodeId node, Wanted wanted) {
    const std::optional<std::string_view> plain = tree_.short_plain_value(node);
    const std::string_view value = plain ? *plain : decoded_value(node, wanted);
    return wanted == Wanted::text_as_written || wanted == Wanted::length ? value : trim(value);
  }
  std::string_view decoded_value(NodeId node, Wanted wanted);
  Texts values_of(Nodes nodes, Wanted wanted);
  Truths both_or_either(const Expression& expression, const Focus& focus);
  Truths in_language(const Expression& language, const Focus& focus);
  [[nodiscard]] static bool runs_once(const Expression& expression, const Focus& focus) {
    return expression.is_constant && focus.size() > 1;
  }
  [[nodiscard]] static Focus once(const Focus& focus);
  void weigh(const Weights& weights, std::size_t i) {
    if (!weights.empty()) converter_.weight = weights[i];
  }
  template <class Item, class Convert>
  Lists<Item> converted(const Expression& expression, const Focus& focus, Wanted wanted, const Convert& convert);
  template <class Item, class From, class Convert>
  Lists<Item> each_converted(Lists<From> lists, const Weights& of_rows, const Convert& convert);
  template <class Item, class Evaluate>
  Lists<Item> branches(const Expression& choice, const Focus& focus, const Evaluate& evaluate);

  // number_functions.cpp
  Numbers calculated(const Expression& expression, const Focus& focus);
  std::vector<Number> single_numbers(const Expression& expression, const Focus& focus);
  std::vector<Number> arithmetic(const Expression& expression, const Focus& focus);
  std::vector<Number> rounded(const Expression& call, const Focus& focus);
  std::vector<Number> aggregated(const Expression& call, const Focus& focus);
  std::vector<Number> places(Operation line_or_offset, const Focus& focus);
  Numbers lengths(const Expression& expression, const Focus& focus);
  std::optional<WrittenTime> time_of(std::string_view text, std::string_view where);

  // comparisons.cpp
  struct Ordered {
    std::string_view text;
    std::optional<Number> number;
    std::optional<WrittenTime> time;
  };
  Truths compare(const Expression& comparison, const Focus& focus);
  Truths compare_with_literal(const Expression& comparison, const Focus& focus);
  Truths compare_texts(const Expression& comparison, const Focus& focus);
  Truths order_values(const Expression& comparison, const Focus& focus);
  Lists<Ordered> ordered(const Expression& side, const Focus& focus, Wanted wanted);

  // text_functions.cpp
  Texts text_function(const Expression& call, const Focus& focus, Wanted wanted);
  Texts names(const Expression& call, const Focus& focus);
  Texts first_given(const Expression& call, const Focus& focus, Wanted wanted);
  Texts joined(const Expression& call, const Focus& focus);
  Texts for_each_value(const Expression& call, const Focus& focus);
  void add_result(const Expression& call, std::span<const std::string_view> arguments, std::span<const double> numbers,
                  std::vector<std::string_view>& results);
  std::string_view parsed_date(const Expression& call, std::string_view text);
  Truths test_texts(const Expression& call, const Focus& focus);
  Texts argument(const Expression& expression, const Focus& focus, Wanted wanted = Wanted::text);

  const Batch& batch_;
  const Tree& tree_;
  Converter& converter_;
  NamespaceFinder namespaces_;
  std::string scratch_;
  std::pmr::monotonic_buffer_resource kept_texts_;
};

template <class Item, class From, class Convert>
Lists<Item> Evaluator::each_converted(Lists<From> lists, const Weights& of_rows, const Convert& convert) {
  const Weights weights = weights_of_items(lists.rows, lists.items.size(), of_rows);
  Lists<Item> results{std::vector<Item>(lists.items.size()), std::move(lists.rows)};
  Item* const items = results.items.data();
  for (std::size_t i = 0; const From& item : lists.items) {
    weigh(weights, i);
    items[i++] = convert(item);
  }
  return results;
}

/// `convert` of each of an expression's texts. A node's value is not kept for that, so it may be of any size.
template <class Item, class Convert>
Lists<Item> Evaluator::converted(const Expression& expression, const Focus& focus, Wanted wanted,
                                 const Convert& convert) {
  if (expression.type != Type::nodes)
    return each_converted<Item>(texts(expression, focus, wanted), focus.weights, convert);
  return each_converted<Item>(nodes(expression, focus), focus.weights,
                              [&](NodeId node) { return convert(passing_value(node, wanted)); });
}

/// `if`: each row evaluates only its own branch.
template <class Item, class Evaluate>
Lists<Item> Evaluator::branches(const Expression& choice, const Focus& focus, const Evaluate& evaluate) {
  const Truths conditions = truths(choice.arguments[0], focus);
  Lists<Item> results{{}, std::vector<Slice>(focus.size())};
  for (const bool holds : {true, false}) {
    const RowNumbers rows = rows_where(conditions, holds);
    place_rows(results, rows, evaluate(choice.arguments[holds ? 1 : 2], focus.part(rows)));
  }
  return results;
}

}  // namespace statsreduce
