// The evaluator's types, conversions, operators and functions of numbers.
#include "query/evaluator.hpp"

#include <charconv>
#include <cmath>

#include "base/fail.hpp"
#include "sketch/dropped.hpp"

namespace statsreduce {
namespace {

using enum Operation;

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

template <class Item>
bool holds(Operation comparison, const Item& left, const Item& right) {
  switch (comparison) {
    case equal: return left == right;
    case not_equal: return left < right || right < left;  // false for a missing number
    case less: return left < right;
    case less_or_equal: return left <= right;
    case greater: return left > right;
    default: return left >= right;
  }
}

template <class Item, class Test>
bool any_pair(const Evaluator::Results<Item>& left, const Evaluator::Results<Item>& right, const Test& test) {
  for (std::size_t i = 0; i < left.size(); ++i) {
    for (std::size_t j = 0; j < right.size(); ++j) {
      if (test(left[i], right[j])) return true;
    }
  }
  return false;
}

}  // namespace

void refuse_non_numeric(std::string_view value, std::string_view where) {
  const ValueKind kind = read_value(value).kind;
  std::string_view way_out =
      "Add --skip-non-numeric to treat such values as missing, or --decimal-comma if commas are decimal marks";
  if (kind == ValueKind::comma_number)
    way_out =
        "Add --decimal-comma if the comma is the decimal mark, or --skip-non-numeric to treat such values as missing";
  if (kind == ValueKind::date)
    way_out = "Use seconds(...) to calculate with times, or add --skip-non-numeric to treat such values as missing";
  fail(Fault::usage, "{} has the value {}, which is not a number. {}", where, quote(value), way_out);
}

void refuse_non_time(std::string_view value, std::string_view where) {
  fail(Fault::usage,
       "{} has the value {}, which is not a time in ISO 8601. Add --skip-non-numeric to treat such values as missing",
       where, quote(value));
}

double Evaluator::to_number(std::string_view text, const Expression& from) const {
  const Reading reading = read_value(text = trim(text));
  if (reading.kind == ValueKind::number || (reading.kind == ValueKind::comma_number && rule_.decimal_comma))
    return reading.number;
  if (reading.kind > ValueKind::missing && !rule_.skip_non_numeric) refuse_non_numeric(text, from.source);
  return kMissing;
}

std::string& Evaluator::new_text() {
  if (texts_used_ == storage_.size()) storage_.emplace_back();
  return storage_[texts_used_++];
}

std::string_view Evaluator::raw_value_of(NodeId node, bool allow_dropped) {
  std::string& scratch = new_text();
  const std::string_view value = tree_.value(node, scratch);
  if (value.data() != scratch.data()) --texts_used_;
  if (!allow_dropped && value.starts_with(kDroppedMark))
    fail(Fault::unanswerable, "the sketch did not keep the text of {}; use --exact on the XML", tree_[node].name());
  return value;
}

Evaluator::Results<std::string_view> Evaluator::texts(const Expression& expression, Focus focus) {
  Results<std::string_view> results(texts_);
  push_texts(expression, focus);
  return results.seal();
}

Evaluator::Results<double> Evaluator::numbers(const Expression& expression, Focus focus) {
  Results<double> results(numbers_);
  push_numbers(expression, focus);
  return results.seal();
}

void Evaluator::push_texts(const Expression& expression, Focus focus, bool trimmed) {
  if (expression.type == Type::nodes) {
    const auto found = nodes(expression, focus);
    for (std::size_t i = 0; i < found.size(); ++i)
      texts_.push_back(trimmed ? value_of(found[i]) : raw_value_of(found[i]));
  } else if (expression.type == Type::numbers) {
    const auto found = numbers(expression, focus);
    for (std::size_t i = 0; i < found.size(); ++i)
      texts_.push_back(std::isnan(found[i]) ? "" : keep(format_number(found[i])));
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
    push_text_function(expression, focus);
  }
}

void Evaluator::push_numbers(const Expression& expression, Focus focus) {
  const auto push = [&](double value) { numbers_.push_back(std::isfinite(value) ? value : kMissing); };
  if (expression.type == Type::truth) return push(truth(expression, focus) ? 1 : 0);
  if (expression.type != Type::numbers) {
    const auto found = texts(expression, focus);
    for (std::size_t i = 0; i < found.size(); ++i) push(to_number(found[i], expression));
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
    case sum: {
      double total = 0;
      {
        const auto terms = numbers(expression.arguments[0], focus);
        for (std::size_t i = 0; i < terms.size(); ++i) total += std::isnan(terms[i]) ? 0 : terms[i];
      }
      return push(total);
    }
    case seconds: {
      const auto times = texts(expression.arguments[0], focus);
      for (std::size_t i = 0; i < times.size(); ++i) {
        const std::optional<double> time = read_time(trim(times[i]));
        if (!time && read_value(trim(times[i])).kind > ValueKind::missing && !rule_.skip_non_numeric)
          refuse_non_time(times[i], expression.arguments[0].source);
        push(time.value_or(kMissing));
      }
      return;
    }
    default: return push(arithmetic(expression, focus));
  }
}

/// A length is XPath's own, of the untrimmed value. It is also all that is left of a dropped value.
void Evaluator::push_lengths(const Expression& expression, Focus focus) {
  const std::size_t from = numbers_.size();
  const auto push = [&](std::string_view text) {
    std::size_t length = count_characters(text);
    if (text.starts_with(kDroppedMark)) std::from_chars(text.begin() + 1, text.end(), length);
    numbers_.push_back(static_cast<double>(length));
  };
  if (expression.type == Type::nodes) {
    const auto found = nodes(expression, focus);
    for (std::size_t i = 0; i < found.size(); ++i) push(raw_value_of(found[i], true));
  } else {
    const auto found = texts(expression, focus);
    for (std::size_t i = 0; i < found.size(); ++i) push(found[i]);
  }
  if (numbers_.size() == from) numbers_.push_back(0);
}

double Evaluator::one_number(const Expression& expression, Focus focus) {
  const auto found = numbers(expression, focus);
  if (found.size() > 1) {
    fail(Fault::usage,
         "{0} gives {1} values where arithmetic needs one. Write sum({0}) or ({0})[1], or make the repeating "
         "element the --base and calculate within it",
         expression.source, found.size());
  }
  return found.empty() ? kMissing : found[0];
}

double Evaluator::arithmetic(const Expression& expression, Focus focus) {
  const double left = one_number(expression.arguments[0], focus);
  const double right = expression.arguments.size() > 1 ? one_number(expression.arguments[1], focus) : 0;
  switch (expression.operation) {
    case add: return left + right;
    case subtract: return left - right;
    case multiply: return left * right;
    case divide: return left / right;
    case modulo: return std::fmod(left, right);
    case negate: return -left;
    case Operation::floor: return std::floor(left);
    case ceiling: return std::ceil(left);
    default: return left - std::floor(left) >= 0.5 ? std::ceil(left) : std::floor(left);
  }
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
    case Type::numbers: return any(numbers(expression, focus), [](double value) { return value < 0 || value > 0; });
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
    default:
      return expression.operation <= greater_or_equal ? compare(expression, focus) : test_texts(expression, focus);
  }
}

bool Evaluator::compare(const Expression& expression, Focus focus) {
  const Operation comparison = expression.operation;
  const Expression& left = expression.arguments[0];
  const Expression& right = expression.arguments[1];
  const bool equality = comparison <= not_equal;
  if ((left.type == Type::truth || right.type == Type::truth) &&
      (equality || left.type == Type::nodes || right.type == Type::nodes)) {
    return holds(comparison, truth(left, focus), truth(right, focus));
  }
  if (compares_text(expression)) {
    const auto first = texts(left, focus);
    return any_pair(first, texts(right, focus), [&](std::string_view one, std::string_view other) {
      // Nodes' values are trimmed, so a literal is too. A missing date is neither before nor after anything.
      const auto present = [](std::string_view text) {
        return text.size() > 4 || read_value(text).kind > ValueKind::missing;
      };
      return holds(comparison, trim(one), trim(other)) && (equality || (present(one) && present(other)));
    });
  }
  const auto first = numbers(left, focus);
  return any_pair(first, numbers(right, focus),
                  [&](double one, double other) { return holds(comparison, one, other); });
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
