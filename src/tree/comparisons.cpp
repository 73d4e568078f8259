// The evaluator's comparisons. As in XPath, one holds if it does for any value of the left and any of the right.
#include "base/value.hpp"
#include "tree/evaluator.hpp"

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

template <class Items, class Order>
bool any_pair(Operation comparison, const Items& left, const Items& right, const Order& order_of) {
  for (std::size_t i = 0; i < left.size(); ++i) {
    for (std::size_t j = 0; j < right.size(); ++j) {
      if (holds(comparison, order_of(left[i], right[j]))) return true;
    }
  }
  return false;
}

bool is_literal(const Expression& side) { return side.operation == Operation::text_literal; }

}  // namespace

bool Evaluator::compare(const Expression& comparison, Focus focus) {
  const Expression& left = comparison.arguments[0];
  const Expression& right = comparison.arguments[1];
  switch (comparison.compared) {
    case Compared::truths: return holds(comparison.operation, truth(left, focus) <=> truth(right, focus));
    case Compared::numbers: {
      const auto first = numbers(left, focus);
      return any_pair(comparison.operation, first, numbers(right, focus), std::compare_three_way());
    }
    case Compared::texts:
    case Compared::texts_or_times: return compare_texts(comparison, focus);
    case Compared::times:
    case Compared::numbers_or_times: break;
  }
  return order_values(comparison, focus);
}

bool Evaluator::compare_texts(const Expression& comparison, Focus focus) {
  const Operation operation = comparison.operation;
  const Expression& left = comparison.arguments[0];
  const Expression& right = comparison.arguments[1];
  const Wanted left_wanted = wanted_of(comparison, left);
  const Wanted right_wanted = wanted_of(comparison, right);
  const auto first = texts(left, focus, left_wanted);
  const auto second = texts(right, focus, right_wanted);

  if (left_wanted == Wanted::equal_to_time) {
    bool found = false;
    for (std::size_t i = 0; i < first.size(); ++i) {  // to the end, so that no value goes unjudged
      const bool readable = is_readable(left_wanted, first[i], converter.rule());
      if (readable ? converter.accept(first[i], left.source) : converter.reject(left_wanted, first[i], left.source))
        found = found || is_same_value(first[i], second[0], true) == (operation == Operation::equal);
    }
    return found;
  }
  return any_pair(operation, first, second, [&](std::string_view one, std::string_view other) {
    // A node's value is trimmed, unless the text beside it has white space at an end.
    if (left_wanted == Wanted::text_as_written && trim(other) == other) one = trim(one);
    if (right_wanted == Wanted::text_as_written && trim(one) == one) other = trim(other);
    if (!is_equality(operation) && (one.empty() || other.empty())) return std::partial_ordering::unordered;
    if (comparison.compared == Compared::texts_or_times && is_same_value(one, other, is_literal(right)))
      return std::partial_ordering::equivalent;
    return std::partial_ordering(one <=> other);
  });
}

/// Pushes the values of one side that can be put in order.
void Evaluator::push_ordered(const Expression& side, Focus focus, Wanted wanted) {
  const auto found = texts(side, focus, wanted);
  for (std::size_t i = 0; i < found.size(); ++i) {
    Ordered value{trim(found[i])};
    if (wanted == Wanted::comparable) value.number = converter.rule().read(value.text);
    if (!value.number) value.time = read_time_or_part(value.text);
    if (!value.number && !value.time) {
      converter.reject(wanted, value.text, side.source);
      continue;
    }
    if (!is_literal(side)) converter.accept(value.text, side.source);
    ordered_.push_back(value);
  }
}

bool Evaluator::order_values(const Expression& comparison, Focus focus) {
  const auto ordered = [&](const Expression& side) -> Results<Ordered> {
    Results<Ordered> results(ordered_);
    push_ordered(side, focus, wanted_of(comparison, side));
    return results.seal();
  };
  const Expression& left = comparison.arguments[0];
  const Expression& right = comparison.arguments[1];
  // Beside a time, a number must be a year or a date such as 20240131.
  const auto as_time = [&](const Ordered& value, const Ordered& time, const Expression& side, const Expression& other) {
    const std::optional<WrittenTime> read = value.time ? value.time : read_time_or_part(value.text);
    if (!read && is_literal(side)) converter.reject(Wanted::number, time.text, other.source);
    if (!read && !is_literal(side)) converter.reject(Wanted::time, value.text, side.source);
    return read;
  };
  const auto first = ordered(left);
  return any_pair(comparison.operation, first, ordered(right), [&](const Ordered& one, const Ordered& other) {
    if (one.number && other.number) return *one.number <=> *other.number;
    const std::optional<WrittenTime> earlier = as_time(one, other, left, right);
    const std::optional<WrittenTime> later = as_time(other, one, right, left);
    return earlier && later ? std::partial_ordering(compare_times(*earlier, *later)) : std::partial_ordering::unordered;
  });
}

}  // namespace statsreduce
