// The evaluator's types, conversions, operators and functions of numbers.
#include "tree/evaluator.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "outline/dropped.hpp"

namespace statsreduce {
namespace {

using enum Operation;

}  // namespace

std::string& Evaluator::new_text() {
  if (texts_used_ == storage_.size()) storage_.emplace_back();
  return storage_[texts_used_++];
}

std::string_view Evaluator::raw_value_of(NodeId node, bool allow_dropped) {
  std::string& scratch = new_text();
  const std::string_view value = tree_.value(node, scratch);
  if (value.data() != scratch.data()) --texts_used_;
  if (!allow_dropped && has_dropped_text(value))
    fail(Fault::unanswerable, "the sketch did not keep the text of {}; use --exact on the XML", tree_[node].name());
  return value;
}

Evaluator::Results<std::string_view> Evaluator::texts(const Expression& expression, Focus focus, Wanted wanted) {
  Results<std::string_view> results(texts_);
  push_texts(expression, focus, wanted);
  return results.seal();
}

Evaluator::Results<Number> Evaluator::numbers(const Expression& expression, Focus focus) {
  Results<Number> results(numbers_);
  push_numbers(expression, focus);
  return results.seal();
}

void Evaluator::push_texts(const Expression& expression, Focus focus, Wanted wanted) {
  if (expression.type == Type::nodes) {
    const bool trimmed = wanted != Wanted::text_as_written && wanted != Wanted::length;
    const auto found = nodes(expression, focus);
    for (std::size_t i = 0; i < found.size(); ++i)
      texts_.push_back(trimmed ? value_of(found[i]) : raw_value_of(found[i], wanted == Wanted::length));
  } else if (expression.type == Type::numbers) {
    const auto found = numbers(expression, focus);
    for (std::size_t i = 0; i < found.size(); ++i) texts_.push_back(found[i].is_missing() ? "" : keep(found[i].text()));
  } else if (expression.type == Type::truth) {
    const bool value = truth(expression, focus);
    texts_.emplace_back(value ? "true" : "false");
  } else if (expression.operation == text_literal) {
    texts_.emplace_back(expression.text);
  } else if (expression.operation == file) {
    texts_.emplace_back(tree_[focus.node].shard->name);
  } else if (expression.operation == site) {
    texts_.push_back(keep(std::to_string(tree_[focus.node].shard->site)));
  } else {
    push_text_function(expression, focus, wanted);
  }
}

void Evaluator::push_numbers(const Expression& expression, Focus focus) {
  const auto push = [&](Number value) { numbers_.push_back(std::isfinite(value.real()) ? value : Number::missing()); };
  if (expression.type == Type::truth) return push(truth(expression, focus) ? 1 : 0);
  if (expression.type != Type::numbers) {
    const auto found = texts(expression, focus, Wanted::number);
    for (std::size_t i = 0; i < found.size(); ++i) push(converter.number(trim(found[i]), expression.source));
    return;
  }
  switch (expression.operation) {
    case number_literal: return push(expression.number);
    case last: return push(static_cast<double>(focus.size));
    case position: return push(static_cast<double>(focus.position));
    case string_length: return push_lengths(expression.arguments[0], focus);
    case number: return push_numbers(expression.arguments[0], focus);
    case count: {
      const Expression& counted = expression.arguments[0];
      return push(static_cast<double>(counted.type == Type::nodes ? nodes(counted, focus).size()
                                                                  : texts(counted, focus).size()));
    }
    case sum: return push(sum_of(expression, focus));
    case seconds: {
      const Expression& time = expression.arguments[0];
      if (time.type == Type::numbers) return push_numbers(time, focus);
      const auto times = texts(time, focus, Wanted::seconds);
      for (std::size_t i = 0; i < times.size(); ++i) push(converter.seconds(trim(times[i]), time.source));
      return;
    }
    case Operation::floor:
    case ceiling:
    case Operation::round: return push(rounded(expression, focus));
    default: return push(arithmetic(expression, focus));
  }
}

Number Evaluator::sum_of(const Expression& call, Focus focus) {
  ExactSum total;
  const auto terms = numbers(call.arguments[0], focus);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (!terms[i].is_missing()) total.add(terms[i]);
  }
  return value_or_refuse(total, call.source);
}

/// A length is XPath's own, of the untrimmed value. It is also all that is left of a dropped value.
void Evaluator::push_lengths(const Expression& expression, Focus focus) {
  const auto found = argument(expression, focus, Wanted::length);
  for (std::size_t i = 0; i < found.size(); ++i)
    numbers_.emplace_back(static_cast<double>(length_before_dropping(found[i])));
}

Number Evaluator::one_number(const Expression& expression, Focus focus) {
  const auto found = numbers(expression, focus);
  if (found.size() > 1) {
    fail(
        Fault::usage,
        "{0} gives {1} values where arithmetic needs one. Write sum({0}) for their total, {2} for the first, or make "
        "the repeating element the --base and calculate within it",
        expression.source, found.size(),
        expression.type == Type::nodes ? fmt::format("({})[1]", expression.source) : "[1] after the repeating element");
  }
  return found.empty() ? Number::missing() : found[0];
}

Number Evaluator::arithmetic(const Expression& expression, Focus focus) {
  const Number left = one_number(expression.arguments[0], focus);
  const Number right = expression.arguments.size() > 1 ? one_number(expression.arguments[1], focus) : 0;
  switch (expression.operation) {
    case add: return left + right;
    case subtract: return left - right;
    case multiply: return left * right;
    case divide: return left / right;
    case modulo: return left % right;
    default: return -left;
  }
}

Number Evaluator::rounded(const Expression& call, Focus focus) {
  // A quotient is rounded from its two sides, because a double would lose the last digits of `@id div 10`.
  const Expression& argument = call.arguments[0];
  const bool is_quotient = argument.operation == divide;
  const Number dividend = one_number(is_quotient ? argument.arguments[0] : argument, focus);
  const Number divisor = is_quotient ? one_number(argument.arguments[1], focus) : 1;
  if (call.operation == ceiling) return -floor_of_quotient(-dividend, divisor);
  if (call.operation == Operation::floor) return floor_of_quotient(dividend, divisor);
  if (dividend.integer() && divisor.integer()) return floor_of_quotient(dividend * 2 + divisor, divisor * 2);
  const double real = (dividend / divisor).real();
  return real - std::floor(real) >= 0.5 ? std::ceil(real) : std::floor(real);
}

bool Evaluator::truth(const Expression& expression, Focus focus) {
  const auto any = [](const auto& results, const auto& test) {
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (test(results[i])) return true;
    }
    return false;
  };
  switch (expression.type) {
    case Type::nodes: return exists(expression, focus);
    case Type::texts: return any(texts(expression, focus), [](std::string_view text) { return !text.empty(); });
    case Type::numbers: return any(numbers(expression, focus), [](Number value) { return value < 0 || value > 0; });
    case Type::truth: break;
  }
  switch (expression.operation) {
    case logical_or: return truth(expression.arguments[0], focus) || truth(expression.arguments[1], focus);
    case logical_and: return truth(expression.arguments[0], focus) && truth(expression.arguments[1], focus);
    case logical_not: return !truth(expression.arguments[0], focus);
    case boolean: return truth(expression.arguments[0], focus);
    case always: return true;
    case never: return false;
    case lang: return in_language(expression.arguments[0], focus);
    default: return is_comparison(expression.operation) ? compare(expression, focus) : test_texts(expression, focus);
  }
}

bool Evaluator::in_language(const Expression& expression, Focus focus) {
  const std::string wanted = ascii_lower(argument(expression, focus)[0]) + '-';
  for (NodeId at = focus.node; at != 0; at = tree_[at].parent) {
    for (NodeId attribute = at + 1; attribute < tree_.first_child(at); ++attribute) {
      if (tree_[attribute].name() == "xml:lang") return (ascii_lower(value_of(attribute)) + '-').starts_with(wanted);
    }
  }
  return false;
}

}  // namespace statsreduce
