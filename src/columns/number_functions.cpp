// The evaluator's arithmetic, and its functions that give numbers.
#include <cmath>

#include "base/fail.hpp"
#include "base/value.hpp"
#include "columns/evaluator.hpp"
#include "outline/dropped.hpp"
#include "scan/kernels.hpp"

namespace statsreduce {
namespace {

using enum Operation;

template <class Calculate>
void combine_with(std::vector<Number>& left, const std::vector<Number>& right, const Calculate& calculate) {
  std::ranges::transform(left, right, left.begin(), calculate);
}

/// A quotient is rounded from its two sides, because a double would lose the last digits of `@id div 10`.
Number rounded_quotient(Operation rounding, Number dividend, Number divisor) {
  if (rounding == ceiling) return -floor_of_quotient(-dividend, divisor);
  if (rounding == Operation::floor) return floor_of_quotient(dividend, divisor);
  if (dividend.integer() && divisor.integer()) return floor_of_quotient(dividend * 2 + divisor, divisor * 2);
  const double real = (dividend / divisor).real();
  return real - std::floor(real) >= 0.5 ? std::ceil(real) : std::floor(real);
}

std::vector<Number> sizes_of(std::span<const Slice> rows) {
  std::vector<Number> sizes(rows.size());
  std::ranges::transform(rows, sizes.begin(), [](Slice row) { return Number(row.size()); });
  return sizes;
}

/// The least or the greatest of two, of which either may be missing.
Number extreme_of(Operation which, Number one, Number other) {
  const bool takes_other = one.is_missing() || (which == minimum ? other < one : other > one);
  return takes_other ? other : one;
}

}  // namespace

Numbers Evaluator::calculated(const Expression& expression, const Focus& focus) {
  const Operation operation = expression.operation;
  if (operation == number_literal) return same_for_all(expression.number, focus.size());
  if (operation == line || operation == offset) return one_for_each(places(operation, focus));
  if (operation == last || operation == position) {
    std::vector<Number> found(focus.size(), 1);
    std::ranges::transform(focus.positions, found.begin(),
                           [&](Focus::Position at) { return Number(operation == last ? at.of : at.place); });
    return one_for_each(std::move(found));
  }
  const Expression& first = expression.arguments[0];
  switch (operation) {
    case string_length: return lengths(first, focus);
    case number: return numbers(first, focus);
    case count:
      return one_for_each(sizes_of(first.type == Type::nodes ? nodes(first, focus).rows : texts(first, focus).rows));
    case sum:
    case average:
    case minimum:
    case maximum: return one_for_each(aggregated(expression, focus));
    case seconds:
      if (first.type == Type::numbers) return numbers(first, focus);
      return converted<Number>(first, focus, Wanted::seconds,
                               [&](std::string_view text) { return converter_.seconds(trim(text), first.source); });
    case year:
      return converted<Number>(first, focus, Wanted::time, [&](std::string_view text) {
        const std::optional<WrittenTime> time = time_of(trim(text), first.source);
        return time ? Number(time->year) : Number::missing();
      });
    case absolute_value: {
      Numbers found = numbers(first, focus);
      for (Number& value : found.items) value = value < 0 ? -value : value;
      return found;
    }
    case Operation::floor:
    case ceiling:
    case Operation::round: return one_for_each(rounded(expression, focus));
    default: return one_for_each(arithmetic(expression, focus));
  }
}

std::optional<WrittenTime> Evaluator::time_of(std::string_view text, std::string_view where) {
  const std::optional<WrittenTime> time = read_time_or_part(text);
  if (time) {
    converter_.accept(text, where);
  } else {
    converter_.reject(Wanted::time, text, where);
  }
  return time;
}

/// `sum`, `avg`, `min` and `max`, which pass over missing values.
std::vector<Number> Evaluator::aggregated(const Expression& call, const Focus& focus) {
  const Operation operation = call.operation;
  if (operation == minimum || operation == maximum) {
    const auto better = [&](Number one, Number other) { return extreme_of(operation, one, other); };
    std::vector<Number> best(focus.size(), Number::missing());
    for (const Expression& values : call.arguments) {
      using Best = std::optional<Number>;
      const auto add = [&](Best& so_far, Number value) { so_far = better(so_far.value_or(value), value); };
      const auto result = [](const Best& so_far) { return so_far.value_or(Number::missing()); };
      combine_with(best, fold_rows<Best>(numbers(values, focus), add, result), better);
    }
    return best;
  }
  struct Terms {
    ExactSum sum;
    double count = 0;
  };
  const auto add = [](Terms& terms, Number term) {
    if (term.is_missing()) return;
    terms.sum.add(term);
    ++terms.count;
  };
  return fold_rows<Terms>(numbers(call.arguments[0], focus), add, [&](const Terms& terms) {
    if (operation == sum) return value_or_refuse(terms.sum, call.source);
    return terms.count > 0 ? terms.sum.mean(terms.count) : Number::missing();
  });
}

/// A length is XPath's own, of the untrimmed value. It is also all that is left of a dropped value.
Numbers Evaluator::lengths(const Expression& expression, const Focus& focus) {
  const auto length_of = [](std::string_view text) {
    return Number(static_cast<double>(length_before_dropping(text)));
  };
  Numbers found;
  if (expression.type == Type::nodes) {
    Nodes measured = nodes(expression, focus);
    found.rows = std::move(measured.rows);
    for (const NodeId id : measured.items) {
      const Node& node = tree_[id];
      if (node.is_condensed) {
        const std::size_t shown = node.raw() == kDroppedMark ? 0 : count_characters(node.raw());
        found.items.emplace_back(static_cast<double>(shown + node.omitted));
        continue;
      }
      const auto quick = node.in_parts ? std::nullopt : length_of_plain_value(node.raw());
      found.items.push_back(quick ? Number(static_cast<double>(*quick)) : length_of(passing_value(id, Wanted::length)));
    }
  } else {
    found = converted<Number>(expression, focus, Wanted::length, length_of);
  }
  fill_empty_rows(found, [] { return Number(0); });
  return found;
}

std::vector<Number> Evaluator::places(Operation line_or_offset, const Focus& focus) {
  std::vector<Number> found;
  const Origin* origin = nullptr;
  const char* counted_to = nullptr;  // lines are counted on from the node before
  std::uint64_t lines = 0;
  for (const NodeId id : focus.nodes) {
    const std::optional<std::uint64_t> bytes = offset_of(id);
    if (!bytes) {
      found.push_back(Number::missing());
    } else if (line_or_offset == offset) {
      found.emplace_back(static_cast<double>(*bytes));
    } else if (id == 0) {
      found.emplace_back(1);
    } else {
      const char* const start = tree_[id].start;
      if (const Origin& own = tree_.origin_of(id); &own != origin) {
        origin = &own;
        counted_to = own.start;
        lines = own.line;
      }
      const auto between =
          static_cast<std::uint64_t>(std::count(std::min(start, counted_to), std::max(start, counted_to), '\n'));
      lines = start < counted_to ? lines - between : lines + between;
      counted_to = start;
      found.emplace_back(static_cast<double>(lines));
    }
  }
  return found;
}

std::vector<Number> Evaluator::single_numbers(const Expression& expression, const Focus& focus) {
  const Numbers found = numbers(expression, focus);
  std::vector<Number> singles(found.size());
  for (std::size_t row = 0; row < found.size(); ++row) {
    if (found[row].size() > 1) {
      fail(
          Fault::usage,
          "{0} gives {1} values where arithmetic needs one. Write sum({0}) for their total, {2} for the first, or make "
          "the repeating element the --base and calculate within it",
          expression.source, found[row].size(),
          expression.type == Type::nodes ? fmt::format("({})[1]", expression.source)
                                         : "[1] after the repeating element");
    }
    singles[row] = found[row].empty() ? Number::missing() : found[row][0];
  }
  return singles;
}

std::vector<Number> Evaluator::arithmetic(const Expression& expression, const Focus& focus) {
  std::vector<Number> results = single_numbers(expression.arguments[0], focus);
  if (expression.operation == negate) {
    for (Number& value : results) value = -value;
    return results;
  }
  const std::vector<Number> right = single_numbers(expression.arguments[1], focus);
  switch (expression.operation) {
    case add: combine_with(results, right, std::plus()); break;
    case subtract: combine_with(results, right, std::minus()); break;
    case multiply: combine_with(results, right, std::multiplies()); break;
    case divide: combine_with(results, right, std::divides()); break;
    default: combine_with(results, right, std::modulus());
  }
  return results;
}

std::vector<Number> Evaluator::rounded(const Expression& call, const Focus& focus) {
  const Expression& argument = call.arguments[0];
  const bool is_quotient = argument.operation == divide;
  std::vector<Number> results = single_numbers(is_quotient ? argument.arguments[0] : argument, focus);
  const std::vector<Number> divisors =
      is_quotient ? single_numbers(argument.arguments[1], focus) : std::vector<Number>(focus.size(), 1);
  combine_with(results, divisors,
               [&](Number dividend, Number divisor) { return rounded_quotient(call.operation, dividend, divisor); });
  return results;
}

}  // namespace statsreduce
