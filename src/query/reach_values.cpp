// What the summary says of the values that a query reads: whether they were kept, are numbers, and how large.
#include <cmath>

#include "base/fail.hpp"
#include "query/reach.hpp"

namespace statsreduce {
namespace {

using enum Operation;

Facts between(double low, double high) {
  if (std::isnan(low) || std::isnan(high)) return {};
  return {.low = low, .high = high};
}

Facts product(const Facts& left, double low, double high) {
  const auto [least, greatest] =
      std::minmax({times(left.low, low), times(left.low, high), times(left.high, low), times(left.high, high)});
  return between(least, greatest);
}

/// A value that the summary shows and `seconds` refuses, if there is one.
std::string non_time_in(const FieldStats& field) {
  std::vector<std::string_view> shown{field.text_example, field.comma_example, field.first_date, field.last_date};
  for (const auto& [value, times] : field.values.counts) shown.emplace_back(value);
  const auto odd = std::ranges::find_if(
      shown, [](std::string_view value) { return read_value(value).kind > ValueKind::missing && !read_time(value); });
  return std::string(odd == shown.end() ? "" : *odd);
}

}  // namespace

Facts Reach::values(const Expression& expression, const Places& from, Use use) {
  if (expression.type == Type::truth) {
    test(expression, from);
    return between(0, 1);
  }
  if (expression.type == Type::numbers) return calculate(expression, from);
  const std::pair position_before(gone_up_, gone_down_);
  Facts facts;
  if (expression.type == Type::nodes) {
    facts = nodes(expression, from, Way::whole);
    read_values(facts, use);
  } else if (expression.operation >= Operation::local_name && expression.operation <= name) {
    facts.most = nodes(expression.arguments[0], from, Way::whole).most;
    if (expression.operation == namespace_uri && evidence_ == Evidence::nodes)
      refuse("the node sample does not keep namespaces");
  } else if (expression.operation == coalesce || expression.operation == string) {
    lenient_ += expression.operation == coalesce ? 1 : 0;
    facts = between(kInfinity, -kInfinity);
    for (const Expression& argument : expression.arguments) {
      const Facts one = values(argument, from, use);
      facts = {.most = std::max(facts.most, one.most),
               .low = std::min(facts.low, one.low),
               .high = std::max(facts.high, one.high)};
    }
    lenient_ -= expression.operation == coalesce ? 1 : 0;
  } else {
    for (const Expression& argument : expression.arguments) {
      const bool is_position = expression.operation == substring && &argument != expression.arguments.data();
      facts.most = std::max(facts.most, values(argument, from, is_position ? Use::number : Use::text).most);
    }
    if (expression.operation == tokenize || expression.operation == extract) facts.most = kInfinity;
    if (expression.operation == string_join) facts.most = 1;
    const Reading literal = read_value(trim(expression.text));
    if (literal.kind == ValueKind::number) facts.low = facts.high = literal.number;
    if (use == Use::length)
      facts.low = 0, facts.high = static_cast<double>(sketch_.largest_unit * (expression.arguments.size() + 1) +
                                                      expression.source.size());
  }
  std::tie(gone_up_, gone_down_) = position_before;
  return facts;
}

void Reach::read_values(Facts& facts, Use use) {
  NumberRange range;
  double nodes_in_all = 0;
  for (const Place& place : facts.places) {
    check_kept(place, use);
    const PathIndex::Entry& entry = index_[place.path];
    nodes_in_all += place.text || entry.is_pool() ? kInfinity : static_cast<double>(entry.node->count);
    const bool composed = entry.node->branches > 0 || entry.is_pool() || place.path == 0;
    bool exact = true;
    const FieldStats field = use == Use::text ? FieldStats{} : field_at(index_, place, exact);
    if (use == Use::length) {
      range.add(0);
      range.add(static_cast<double>(composed ? sketch_.largest_unit : field.longest));
      continue;
    }
    if (composed) range.add(-kInfinity), range.add(kInfinity);
    range.merge(field.numbers);
    if (plan_.query.decimal_comma) range.merge(field.comma_numbers);
    if (use == Use::time && field.dates > 0) {
      constexpr double two_days = 2 * 86400;  // for the time of day, and the zone
      range.add(read_time(field.first_date.substr(0, 10)).value_or(-kInfinity) - two_days);
      range.add(read_time(field.last_date.substr(0, 10)).value_or(kInfinity) + two_days);
    }
    if (use == Use::time && field.texts > 0) range.add(-kInfinity), range.add(kInfinity);
    std::string odd = field.text_example;
    if (odd.empty() && !plan_.query.decimal_comma) odd = field.comma_example;
    if (odd.empty() && (use == Use::number || (use == Use::extreme && field.numbers.count > 0))) odd = field.first_date;
    if (use == Use::time) odd = non_time_in(field);
    if (!odd.empty() && !non_numeric && !plan_.query.skip_non_numeric)
      non_numeric = {odd, index_.text(place.path), use == Use::time};
  }
  facts.low = range.count > 0 ? range.low : 0;
  facts.high = range.count > 0 ? range.high : 0;
  facts.most = std::min(facts.most, std::max(nodes_in_all, 1.0));
}

void Reach::check_kept(const Place& place, Use use) {
  const PathIndex::Entry& entry = index_[place.path];
  if (evidence_ == Evidence::nodes) {
    bool exact = true;
    if (entry.node->branches > 0 || place.path == 0 || gone_up_ ||
        field_at(index_, place, exact).longest > kLongestNodeValue) {
      refuse(fmt::format("the node sample keeps only short values of leaves and attributes, and {} has others",
                         index_.text(place.path)));
    }
    return;
  }
  const bool whole = place.path == 0 ? std::ranges::none_of(entry.node->children,
                                                            [](const auto& root) { return root.second.containers > 0; })
                                     : entry.node->containers == 0;
  if (!whole && evidence_ == Evidence::records)
    refuse(fmt::format("it reads all the text of {}, which is too large to be kept whole",
                       place.path == 0 ? "a document" : index_.text(place.path)));
  for (PathId id = place.path; id < entry.end; ++id) {
    if (id == place.path ? use == Use::length && entry.node->branches == 0 : index_[id].is_attribute() || place.text)
      continue;
    const PathNode& node = *index_[id].node;
    std::uint64_t longest = std::max(node.unkeyed.longest, node.other_keys.longest);
    for (const auto& [key, field] : node.keyed) longest = std::max(longest, field.longest);
    std::vector<std::string_view> names(sketch_.options.drop.empty() ? 0 : index_[id].depth);
    for (PathId at = id; at != 0 && !names.empty(); at = index_[at].parent)
      names[index_[at].depth - 1] = index_[at].name;
    if (!drop_.is_too_long(longest) && !drop_.names(names)) continue;
    refused_for_dropped = true;
    refusal = fmt::format("it reads {}, of which the sketch kept only the length ({})", index_.text(id),
                          drop_.names(names) ? "--drop" : "a value is larger than --size");
  }
}

Facts Reach::total_of(const Expression& call, Facts terms) {
  // Below a base node that is not a container, there is at most one unit's worth of nodes.
  const auto in_container = [&](const Place& place) { return is_container(place); };
  double most = terms.most;
  if (call.arguments[0].goes_down() && !base.places.empty() && std::ranges::none_of(base.places, in_container)) {
    most = std::min(most, static_cast<double>(sketch_.most_elements * std::max<std::size_t>(terms.places.size(), 2)));
  }
  if (call.arguments[0].type != Type::nodes) most = std::min(most, static_cast<double>(sketch_.largest_unit));
  if (call.operation == count) terms.low = terms.high = 1;
  return between(std::min(0.0, times(terms.low, most)), std::max(0.0, times(terms.high, most)));
}

Facts Reach::calculate(const Expression& expression, const Places& from) {
  const auto operand = [&](std::size_t i, Use use = Use::number) { return values(expression.arguments[i], from, use); };
  const auto only_range = [](const Facts& facts) {
    return Facts{.most = facts.most, .low = facts.low, .high = facts.high};
  };
  switch (expression.operation) {
    case number_literal: return between(expression.number, expression.number);
    case last:
    case position: return between(1, static_cast<double>(std::max<std::uint64_t>(sketch_.most_elements, 1)));
    case number: return only_range(operand(0));
    case seconds: return only_range(operand(0, Use::time));
    case sum: return total_of(expression, operand(0));
    case string_length: {
      const Facts lengths = operand(0, Use::length);
      return expression.arguments[0].type == Type::nodes || expression.arguments[0].type == Type::texts
                 ? only_range(lengths)
                 : between(0, 400);
    }
    case count: {
      if (expression.arguments[0].type != Type::nodes) return total_of(expression, operand(0, Use::text));
      const std::pair position_before(gone_up_, gone_down_);
      Facts counted = nodes(expression.arguments[0], from, Way::whole);
      std::tie(gone_up_, gone_down_) = position_before;
      counted.most = std::min(counted.most, static_cast<double>(sketch_.summary.elements()));
      return total_of(expression, counted);
    }
    default: break;
  }
  const Facts left = operand(0);
  const Facts right = expression.arguments.size() > 1 ? operand(1) : Facts{};
  switch (expression.operation) {
    case add: return between(left.low + right.low, left.high + right.high);
    case subtract: return between(left.low - right.high, left.high - right.low);
    case multiply: return product(left, right.low, right.high);
    case divide:
      if (right.low > 0 || right.high < 0) return product(left, 1 / right.high, 1 / right.low);
      return between(left.low >= 0 && right.low >= 0 ? 0 : -kInfinity, kInfinity);
    case modulo: {
      const double size = std::max(-right.low, right.high);
      return between(std::max(std::min(left.low, 0.0), -size), std::min(std::max(left.high, 0.0), size));
    }
    case negate: return between(-left.high, -left.low);
    default: return between(std::floor(left.low), std::ceil(left.high));
  }
}

void Reach::test(const Expression& expression, const Places& from) {
  const std::pair position_before(gone_up_, gone_down_);
  const Operation operation = expression.operation;
  const bool comparison = operation >= equal && operation <= greater_or_equal;
  const auto is_truth = [](const Expression& side) { return side.type == Type::truth; };
  if (expression.type == Type::nodes) {
    nodes(expression, from, Way::exists);
  } else if (expression.type != Type::truth) {
    values(expression, from, Use::text);
  } else if (operation == logical_or || operation == logical_and || operation == boolean || operation == logical_not ||
             (comparison && std::ranges::any_of(expression.arguments, is_truth))) {
    for (const Expression& argument : expression.arguments) test(argument, from);
  } else {
    for (const Expression& argument : expression.arguments)
      values(argument, from, comparison && !compares_text(expression) ? Use::number : Use::text);
    if (operation == lang && evidence_ == Evidence::nodes)
      refuse("the node sample does not keep the ancestors' attributes");
  }
  std::tie(gone_up_, gone_down_) = position_before;
}

}  // namespace statsreduce
