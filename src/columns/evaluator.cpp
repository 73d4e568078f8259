// The evaluator's types, the conversions between them, and its logic.
#include "columns/evaluator.hpp"

#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "outline/dropped.hpp"

namespace statsreduce {
namespace {

using enum Operation;

template <class Item>
std::vector<Item> some_of(const std::vector<Item>& all, const RowNumbers& rows) {
  if (all.empty()) return {};
  std::vector<Item> some(rows.size());
  std::ranges::transform(rows, some.begin(), [&](std::uint32_t row) { return all[row]; });
  return some;
}

template <class Item>
Lists<Item> for_all_rows(Lists<Item> one_row, const Focus& focus) {
  one_row.rows.assign(focus.size(), Slice(one_row.rows[0]));
  return one_row;
}

template <class Item, class Test>
Truths any_passes(const Lists<Item>& lists, const Test& test) {
  Truths passes(lists.items.size());
  std::ranges::transform(lists.items, passes.begin(), test);
  return any_in_rows(lists.rows, passes);
}

}  // namespace

Focus Focus::part(const RowNumbers& rows) const {
  return {some_of(nodes, rows), some_of(weights, rows), some_of(positions, rows)};
}

Focus Evaluator::focus_on(std::vector<NodeId> nodes) const {
  Weights weights;
  if (converter_.is_logging()) {
    for (const std::uint32_t owner : batch_.owners(nodes))
      weights.push_back(owner == Batch::kNoUnit ? 0 : 1 / batch_.units[owner].probability);
  }
  return {std::move(nodes), std::move(weights)};
}

Focus Evaluator::once(const Focus& focus) {
  Focus one{{focus.nodes[0]}};
  if (!focus.weights.empty()) one.weights = {std::reduce(focus.weights.begin(), focus.weights.end())};
  return one;
}

std::string_view Evaluator::keep(std::string_view text) {
  if (text.empty()) return {};
  auto* const copy = static_cast<char*>(kept_texts_.allocate(text.size(), 1));
  return {copy, text.copy(copy, text.size())};
}

std::optional<std::uint64_t> Evaluator::offset_of(NodeId id) const {
  if (id == 0) return 0;
  const Origin& origin = tree_.origin_of(id);
  if (origin.start == nullptr) return std::nullopt;
  return origin.offset + static_cast<std::uint64_t>(tree_[id].start - origin.start);
}

std::vector<std::uint64_t> Evaluator::offsets_of(std::span<const NodeId> nodes) const {
  const Origin& last = tree_.origin_of(tree_.size());  // which has all but the contexts
  std::vector<std::uint64_t> offsets(nodes.size());
  std::ranges::transform(nodes, offsets.begin(), [&](NodeId id) {
    if (id < last.first || last.start == nullptr) return offset_of(id).value_or(0);
    return last.offset + static_cast<std::uint64_t>(tree_[id].start - last.start);
  });
  return offsets;
}

std::string_view Evaluator::decoded_value(NodeId node, Wanted wanted) {
  const std::string_view value = tree_.value(node, scratch_);
  if (wanted != Wanted::length && batch_.source != Batch::Source::xml && has_dropped_text(value))
    fail(Fault::unanswerable, "the sketch did not keep the text of {}; use --exact on the XML", tree_[node].name());
  return value;
}

Texts Evaluator::values_of(Nodes nodes) { return values_of(std::move(nodes), Wanted::text); }

Texts Evaluator::values_of(Nodes nodes, Wanted wanted) {
  return each_converted<std::string_view>(std::move(nodes), {}, [&](NodeId node) {
    const std::string_view value = passing_value(node, wanted);
    const bool is_in_scratch = std::less_equal()(std::as_const(scratch_).data(), value.data()) &&
                               std::less()(value.data(), std::as_const(scratch_).data() + scratch_.size());
    return is_in_scratch ? keep(value) : value;
  });
}

Numbers Evaluator::numbers_of(Nodes nodes, const Weights& weights, std::string_view where) {
  return each_converted<Number>(std::move(nodes), weights, [&](NodeId node) {
    return converter_.number(passing_value(node, Wanted::number), where);
  });
}

Texts Evaluator::texts(const Expression& expression, const Focus& focus, Wanted wanted) {
  if (focus.size() == 0) return {};
  if (runs_once(expression, focus)) return for_all_rows(texts(expression, once(focus), wanted), focus);
  if (expression.type == Type::nodes) return values_of(nodes(expression, focus), wanted);
  if (expression.type == Type::texts) return text_function(expression, focus, wanted);
  if (expression.type == Type::truth) {
    Texts words{{"false", "true"}};
    for (const std::uint32_t holds : truths(expression, focus)) words.rows.push_back({holds, holds + 1});
    return words;
  }
  Numbers found = numbers(expression, focus);
  Texts spelled{{}, std::move(found.rows)};
  spelled.items.reserve(found.items.size());
  for (const Number value : found.items) spelled.items.push_back(value.is_missing() ? "" : keep(value.text()));
  return spelled;
}

Numbers Evaluator::numbers(const Expression& expression, const Focus& focus) {
  if (focus.size() == 0) return {};
  if (runs_once(expression, focus)) return for_all_rows(numbers(expression, once(focus)), focus);
  if (expression.operation == choose) {
    return branches<Number>(expression, focus,
                            [&](const Expression& branch, const Focus& part) { return numbers(branch, part); });
  }
  if (expression.type == Type::truth) {
    Numbers bits{{0, 1}};
    for (const std::uint32_t holds : truths(expression, focus)) bits.rows.push_back({holds, holds + 1});
    return bits;
  }
  if (expression.type != Type::numbers) {
    return converted<Number>(expression, focus, Wanted::number,
                             [&](std::string_view text) { return converter_.number(trim(text), expression.source); });
  }
  Numbers found = calculated(expression, focus);
  for (Number& value : found.items) {
    if (std::isinf(value.real())) value = Number::missing();
  }
  return found;
}

Truths Evaluator::truths(const Expression& expression, const Focus& focus) {
  if (focus.size() == 0) return {};
  if (runs_once(expression, focus)) return Truths(focus.size(), truths(expression, once(focus))[0]);
  if (expression.type == Type::nodes) {
    const Nodes found = follow(expression, focus, Way::only_existence);
    Truths exists(found.size());
    std::ranges::transform(found.rows, exists.begin(), [](Slice row) { return !row.empty(); });
    return exists;
  }
  if (expression.operation == choose) {
    const auto evaluate = [&](const Expression& branch, const Focus& part) {
      return one_for_each(truths(branch, part));
    };
    return any_passes(branches<std::uint8_t>(expression, focus, evaluate), std::identity());
  }
  if (expression.type == Type::texts)
    return any_passes(texts(expression, focus), [](std::string_view text) { return !text.empty(); });
  if (expression.type == Type::numbers)
    return any_passes(numbers(expression, focus), [](Number value) { return value < 0 || value > 0; });
  switch (expression.operation) {
    case logical_or:
    case logical_and: return both_or_either(expression, focus);
    case logical_not: {
      Truths opposite = truths(expression.arguments[0], focus);
      for (std::uint8_t& holds : opposite) holds ^= 1;
      return opposite;
    }
    case boolean: return truths(expression.arguments[0], focus);
    case always: return Truths(focus.size(), 1);
    case never: return Truths(focus.size(), 0);
    case lang: return in_language(expression.arguments[0], focus);
    default: return is_comparison(expression.operation) ? compare(expression, focus) : test_texts(expression, focus);
  }
}

Truths Evaluator::both_or_either(const Expression& expression, const Focus& focus) {
  Truths results = truths(expression.arguments[0], focus);
  const RowNumbers open = rows_where(results, expression.operation == logical_and);
  const Truths second = truths(expression.arguments[1], focus.part(open));
  for (std::size_t i = 0; i < open.size(); ++i) results[open[i]] = second[i];
  return results;
}

Truths Evaluator::in_language(const Expression& language, const Focus& focus) {
  const auto language_of = [&](NodeId node) -> std::optional<std::string> {
    for (NodeId at = node; at != 0; at = tree_[at].parent) {
      for (NodeId attribute = at + 1, end = tree_.first_child(at); attribute < end; ++attribute) {
        if (tree_[attribute].name() == "xml:lang") return ascii_lower(passing_value(attribute, Wanted::text));
      }
    }
    return std::nullopt;
  };
  const Texts wanted = argument(language, focus);
  Truths results(focus.size());
  for (std::size_t row = 0; row < focus.size(); ++row) {
    const std::optional<std::string> own = language_of(focus.nodes[row]);
    results[row] = own && (*own + '-').starts_with(ascii_lower(wanted[row][0]) + '-');
  }
  return results;
}

}  // namespace statsreduce
