// The evaluator's comparisons. As in XPath, one holds if it does for any value of the left and any of the right.
#include <algorithm>

#include "base/value.hpp"
#include "columns/evaluator.hpp"

namespace statsreduce {
namespace {

/// Nothing holds of a missing value, which is unordered: not even `!=`.
bool holds(Operation comparison, std::partial_ordering order) {
  switch (comparison) {
    case Operation::equal: return std::is_eq(order);
    case Operation::not_equal: return std::is_lt(order) || std::is_gt(order);
    case Operation::less: return std::is_lt(order);
    case Operation::less_or_equal: return std::is_lteq(order);
    case Operation::greater: return std::is_gt(order);
    default: return std::is_gteq(order);
  }
}

/// `order_of` also gets the row.
template <class Item, class Order>
Truths any_pair(Operation comparison, const Lists<Item>& left, const Lists<Item>& right, const Order& order_of) {
  Truths results(left.size());
  for (std::size_t row = 0; row < left.size(); ++row) {
    results[row] = std::ranges::any_of(left[row], [&](const Item& one) {
      return std::ranges::any_of(right[row],
                                 [&](const Item& other) { return holds(comparison, order_of(one, other, row)); });
    });
  }
  return results;
}

bool is_literal(const Expression& side) { return side.operation == Operation::text_literal; }

/// Its empty text is a missing time, of which nothing holds.
bool gives_times(const Expression& side) {
  return side.operation == Operation::month || side.operation == Operation::parse_date;
}

Texts without_missing_times(Texts values, const Expression& side) {
  if (!gives_times(side)) return values;
  Truths is_given(values.items.size());
  std::ranges::transform(values.items, is_given.begin(), [](std::string_view text) { return !text.empty(); });
  keep_items(values, is_given);
  return values;
}

/// How two texts stand to each other in one comparison.
class TextOrder {
 public:
  explicit TextOrder(const Expression& comparison)
      : left_wanted(wanted_of(comparison, comparison.arguments[0])),
        right_wanted(wanted_of(comparison, comparison.arguments[1])),
        is_equality_(is_equality(comparison.operation)),
        may_be_times_(comparison.compared == Compared::texts_or_times),
        right_is_literal_(is_literal(comparison.arguments[1])) {}

  std::partial_ordering operator()(std::string_view one, std::string_view other, std::size_t /*row*/ = 0) const {
    // A node's value is trimmed, unless the text beside it has white space at an end.
    if (left_wanted == Wanted::text_as_written && trim(other) == other) one = trim(one);
    if (right_wanted == Wanted::text_as_written && trim(one) == one) other = trim(other);
    if (!is_equality_) return one.empty() || other.empty() ? std::partial_ordering::unordered : one <=> other;
    const bool same = may_be_times_ ? is_same_value(one, other, right_is_literal_) : one == other;
    return same ? std::partial_ordering::equivalent : std::partial_ordering::less;
  }

  const Wanted left_wanted, right_wanted;

 private:
  const bool is_equality_, may_be_times_, right_is_literal_;
};

double items_in_rows(const Texts& texts) {
  double items = 0;
  for (const Slice row : texts.rows) items += row.size();
  return items;
}

/// `=` by spelling, for a join: each of the few texts of a row is looked up among the many that rows share.
Truths any_among(const Texts& few, const Texts& many) {
  std::vector<std::pair<std::string_view, std::uint32_t>> index;
  for (std::uint32_t i = 0; i < many.items.size(); ++i) index.emplace_back(many.items[i], i);
  std::ranges::sort(index);
  Truths results(few.size());
  for (std::size_t row = 0; row < few.size(); ++row) {
    results[row] = std::ranges::any_of(few[row], [&](std::string_view text) {
      const auto next = std::ranges::lower_bound(index, std::pair(text, many.rows[row].begin));
      return next != index.end() && next->first == text && next->second < many.rows[row].end;
    });
  }
  return results;
}

}  // namespace

Truths Evaluator::compare(const Expression& comparison, const Focus& focus) {
  const Expression& left = comparison.arguments[0];
  const Expression& right = comparison.arguments[1];
  const Operation operation = comparison.operation;
  switch (comparison.compared) {
    case Compared::truths: {
      Truths results = truths(left, focus);
      std::ranges::transform(results, truths(right, focus), results.begin(),
                             [&](bool one, bool other) { return holds(operation, one <=> other); });
      return results;
    }
    case Compared::numbers: {
      const Numbers first = numbers(left, focus);
      if (right.operation != Operation::number_literal) {
        return any_pair(operation, first, numbers(right, focus),
                        [](Number one, Number other, std::size_t /*row*/) { return one <=> other; });
      }
      Truths passes(first.items.size());
      std::ranges::transform(first.items, passes.begin(),
                             [&](Number one) { return holds(operation, one <=> right.number); });
      return any_in_rows(first.rows, passes);
    }
    case Compared::texts:
    case Compared::texts_or_times:
      return is_literal(right) ? compare_with_literal(comparison, focus) : compare_texts(comparison, focus);
    case Compared::times:
    case Compared::numbers_or_times: break;
  }
  return order_values(comparison, focus);
}

Truths Evaluator::compare_with_literal(const Expression& comparison, const Focus& focus) {
  const Expression& left = comparison.arguments[0];
  const std::string_view literal = comparison.arguments[1].text;
  const TextOrder order(comparison);
  const Wanted wanted = order.left_wanted;
  if (comparison.operation == Operation::equal && comparison.compared == Compared::texts && wanted == Wanted::text) {
    // By far the commonest test.
    const auto same =
        converted<std::uint8_t>(left, focus, wanted, [&](std::string_view value) { return value == literal; });
    return any_in_rows(same.rows, same.items);
  }
  // Beside a year alone, `NA` may as well be a code.
  const bool wants_a_time =
      gives_times(left) || (wanted == Wanted::equal_to_time && !is_likely_year(comparison.arguments[1]));
  const auto passes = converted<std::uint8_t>(left, focus, wanted, [&](std::string_view value) {
    if (wants_a_time && is_absent(value)) return false;
    if (wanted == Wanted::equal_to_time) {
      if (!is_readable(wanted, value, converter_.rule())) return converter_.reject(wanted, value, left.source);
      converter_.accept(value, left.source);
    }
    return holds(comparison.operation, order(value, literal));
  });
  return any_in_rows(passes.rows, passes.items);
}

Truths Evaluator::compare_texts(const Expression& comparison, const Focus& focus) {
  const TextOrder order(comparison);
  const Texts left =
      without_missing_times(texts(comparison.arguments[0], focus, order.left_wanted), comparison.arguments[0]);
  const Texts right =
      without_missing_times(texts(comparison.arguments[1], focus, order.right_wanted), comparison.arguments[1]);
  const bool left_has_more = items_in_rows(left) > items_in_rows(right);
  const Texts& many = left_has_more ? left : right;
  const Texts& few = left_has_more ? right : left;
  constexpr double worth_an_index = 16;
  const auto is_only_itself = [](std::string_view text) { return trim(text) == text && !read_time(text); };
  if (comparison.operation == Operation::equal &&
      items_in_rows(many) > worth_an_index * static_cast<double>(many.size()) &&
      std::ranges::all_of(left.items, is_only_itself) && std::ranges::all_of(right.items, is_only_itself))
    return any_among(few, many);
  return any_pair(comparison.operation, left, right, order);
}

/// The values of one side that can be put in order.
Lists<Evaluator::Ordered> Evaluator::ordered(const Expression& side, const Focus& focus, Wanted wanted) {
  Texts found = texts(side, focus, wanted);
  const Weights weights = weights_of_items(found.rows, found.items.size(), focus.weights);
  Lists<Ordered> values{std::vector<Ordered>(found.items.size()), std::move(found.rows)};
  Truths serves(found.items.size());
  for (std::size_t i = 0; i < found.items.size(); ++i) {
    weigh(weights, i);
    Ordered& value = values.items[i];
    value.text = trim(found.items[i]);
    if (wanted == Wanted::comparable) value.number = converter_.rule().read(value.text);
    if (!value.number) value.time = read_time_or_part(value.text);
    serves[i] = value.number || value.time;
    if (serves[i] == 0) {
      converter_.reject(wanted, value.text, side.source);
    } else if (!is_literal(side)) {
      converter_.accept(value.text, side.source);
    }
  }
  keep_items(values, serves);
  return values;
}

Truths Evaluator::order_values(const Expression& comparison, const Focus& focus) {
  const Expression& left = comparison.arguments[0];
  const Expression& right = comparison.arguments[1];
  // Beside a time, a number must be a year or a date such as 20240131.
  const auto as_time = [&](const Ordered& value, const Ordered& time, const Expression& side, const Expression& other) {
    const std::optional<WrittenTime> read = value.time ? value.time : read_time_or_part(value.text);
    if (!read && is_literal(side)) converter_.reject(Wanted::number, time.text, other.source);
    if (!read && !is_literal(side)) converter_.reject(Wanted::time, value.text, side.source);
    return read;
  };
  const auto order_of = [&](const Ordered& one, const Ordered& other, std::size_t row) {
    if (one.number && other.number) return *one.number <=> *other.number;
    weigh(focus.weights, row);
    const std::optional<WrittenTime> earlier = as_time(one, other, left, right);
    const std::optional<WrittenTime> later = as_time(other, one, right, left);
    return earlier && later ? std::partial_ordering(compare_times(*earlier, *later)) : std::partial_ordering::unordered;
  };
  const Lists<Ordered> first = ordered(left, focus, wanted_of(comparison, left));
  return any_pair(comparison.operation, first, ordered(right, focus, wanted_of(comparison, right)), order_of);
}

}  // namespace statsreduce
