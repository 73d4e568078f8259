// What the summary says of the values that a query reads: whether they were kept, are numbers, and how large.
#include <cmath>

#include "base/fail.hpp"
#include "query/analysis/follower.hpp"
#include "query/analysis/levels.hpp"
#include "query/analysis/record_facts.hpp"
#include "sketch/model/node_sample.hpp"

namespace statsreduce {
namespace {

using enum Operation;

Facts between(double low, double high) {
  if (std::isnan(low) || std::isnan(high)) return {};
  return {.low = low, .high = high};
}

/// Of what has the values of one of them.
Facts either(const Facts& one, const Facts& other) {
  return {.most = std::max(one.most, other.most),
          .low = std::min(one.low, other.low),
          .high = std::max(one.high, other.high),
          .longest = std::max(one.longest, other.longest)};
}

Facts product(const Facts& left, double low, double high) {
  const auto [least, greatest] =
      std::minmax({times(left.low, low), times(left.low, high), times(left.high, low), times(left.high, high)});
  return between(least, greatest);
}

constexpr double kLongestNumber = 40;  // or time, in characters

Facts quotient(const Facts& left, const Facts& right) {
  const auto [least, greatest] =
      std::minmax({left.low / right.low, left.low / right.high, left.high / right.low, left.high / right.high});
  const bool finite = std::isfinite(left.low + left.high) || std::isfinite(right.low + right.high);
  return finite ? between(least, greatest) : product(left, 1 / right.high, 1 / right.low);
}

/// A wide integer lies beside its double, so arithmetic on the doubles alone could leave it out.
Facts with_room_for_rounding(Facts facts) {
  if (std::abs(facts.low) >= kWideIntegers) facts.low = std::nextafter(facts.low, -kInfinity);
  if (std::abs(facts.high) >= kWideIntegers) facts.high = std::nextafter(facts.high, kInfinity);
  return facts;
}

/// The values that the summary shows of a field: all, if it has few.
std::vector<std::string_view> shown_values(const FieldStats& field) {
  std::vector<std::string_view> shown;
  for (const auto& [value, times] : field.values.counts) shown.emplace_back(value);
  if (!field.values.many) return shown;
  for (const std::string* example :
       {&field.text_example, &field.comma_example, &field.times.first(), &field.times.last()}) {
    if (!example->empty()) shown.emplace_back(*example);
  }
  return shown;
}

void add_seconds_of_many(const FieldStats& field, NumberRange& range) {
  if (field.dates > 0) {
    const double margin = field.times_by_text ? 3 * kSecondsPerDay : 0;
    range.add(field.times.first_instant().as_seconds() - margin);
    range.add(field.times.last_instant().as_seconds() + margin);
  }
  constexpr double first_basic_date = 101, last_basic_date = 99991231;
  if (field.longest >= 8 && field.numbers.low <= last_basic_date && field.numbers.high >= first_basic_date) {
    const auto new_year = [&](double date, int later) {
      const int year = std::clamp(static_cast<int>(std::clamp(date, 0.0, last_basic_date)) / 10000 + later, 0, 9999);
      return place_in_time(fmt::format("{:04}-{}", year, later > 0 ? "12-31" : "01-01")).as_seconds();
    };
    range.add(new_year(field.numbers.low, 0));
    range.add(new_year(field.numbers.high, 1));
  }
  if (field.texts > 0) {  // they may be in RFC 2822
    range.add(-kInfinity);
    range.add(kInfinity);
  }
}

/// The numbers that a field's values can give.
NumberRange range_of(const FieldStats& field, Wanted wanted, const NumberRule& rule) {
  NumberRange range;
  for (const auto& [value, times] : field.values.counts) {
    const std::optional<Number> number = wanted == Wanted::seconds ? read_seconds(value, rule) : rule.read(value);
    if (number) range.add(number->real());
  }
  if (!field.values.many) return range;
  range.merge(field.numbers);
  if (rule.decimal_comma) range.merge(field.comma_numbers);
  if (reads_other_numbers(field, rule)) {
    // At least every fourth character is a mark, or the first two are a digit and a mark.
    const std::uint64_t digits = field.longest - field.longest / 4;
    const double limit = std::pow(10.0, static_cast<double>(digits));
    range.add(-limit);
    range.add(limit);
  }
  if (wanted == Wanted::seconds) add_seconds_of_many(field, range);
  return range;
}

bool has_readable(const FieldStats& field, Wanted wanted, const NumberRule& rule) {
  if (!field.values.many) {
    return std::ranges::any_of(shown_values(field), [&](std::string_view value) {
      return !is_absent(value) && is_readable(wanted, value, rule);
    });
  }
  return wanted != Wanted::number || range_of(field, wanted, rule).count > 0;
}

bool passes_blanks_on(const Expression& call) {
  return call.operation == string || call.operation == coalesce || call.operation == choose;
}

/// The path of `seconds(path)`, also within `min`, `max` or `avg`.
const Expression* times_in(const Expression& number) {
  if (number.arguments.size() != 1) return nullptr;
  const Expression& argument = number.arguments[0];
  if (number.operation == seconds) return argument.type == Type::nodes ? &argument : nullptr;
  const bool stays_within = number.operation == minimum || number.operation == maximum || number.operation == average;
  return stays_within ? times_in(argument) : nullptr;
}

}  // namespace

bool reads_other_numbers(const FieldStats& field, const NumberRule& rule) {
  return !rule.thousands.empty() && (rule.thousands == "." || field.texts + field.comma_numbers.count > 0);
}

Facts Follower::values(const Expression& expression, const Places& from, Wanted wanted) {
  if (expression.type == Type::truth || expression.type == Type::numbers) {
    Facts facts = between(0, 1);
    if (expression.type == Type::truth) {
      test(expression, from);
    } else {
      facts = with_room_for_rounding(calculate(expression, from));
    }
    if (wanted == Wanted::seconds) facts = {.most = facts.most};  // as text, it may spell a date
    facts.longest = kLongestNumber;
    return facts;
  }
  const std::pair position_before(gone_up_, gone_down_);
  Facts facts;
  if (expression.type == Type::nodes) {
    facts = nodes(expression, from, Way::whole);
    read_values(facts, wanted, expression.source);
  } else {
    facts = text_function(expression, from, wanted);
  }
  std::tie(gone_up_, gone_down_) = position_before;
  return facts;
}

Facts Follower::either_branch(const Expression& choice, const Places& from, Wanted wanted) {
  test(choice.arguments[0], from);
  const Facts first = values(choice.arguments[1], some_of(from), wanted);
  return either(first, values(choice.arguments[2], some_of(from), wanted));
}

Facts Follower::text_function(const Expression& call, const Places& from, Wanted wanted) {
  const Operation operation = call.operation;
  if (operation == choose) return either_branch(call, from, wanted);
  Facts facts;
  if (operation == coalesce || operation == string) {
    lenient_ += operation == coalesce ? 1 : 0;
    facts = {.low = kInfinity, .high = -kInfinity, .longest = 0};
    for (const Expression& argument : call.arguments) {
      facts = either(facts, values(argument, &argument == call.arguments.data() ? from : some_of(from), wanted));
    }
    lenient_ -= operation == coalesce ? 1 : 0;
    return facts;
  }

  if (reads_name(operation)) {
    facts.most = nodes(call.arguments[0], from, Way::whole).most;
    facts.longest = static_cast<double>(outline_.largest_unit);
    if (operation == namespace_uri) needs_namespaces();
    if (operation == namespace_uri && evidence_ == Evidence::nodes) refuse("the node sample does not keep namespaces");
  } else if (operation == text_literal) {
    const std::optional<Number> number = rule_.read(trim(call.text));
    if (number && wanted != Wanted::seconds) facts = with_room_for_rounding(between(number->real(), number->real()));
    facts.longest = static_cast<double>(call.text.size());
  } else if (!call.arguments.empty()) {
    facts.longest = 0;
    for (const Expression& argument : call.arguments) {
      const bool is_position = operation == substring && &argument != call.arguments.data();
      const Wanted of_text = operation == month ? Wanted::time : Wanted::text;
      const Facts one = values(argument, from, is_position ? Wanted::number : of_text);
      facts.most = std::max(facts.most, one.most);
      facts.longest += is_position ? 0 : one.longest;
    }
    if (operation == parse_date || operation == month) facts.longest = kLongestNumber;
    if (operation == replace) facts.longest = kInfinity;
    if (operation == string_join) facts = {.longest = times(facts.longest, facts.most)};
    if (operation == tokenize || operation == extract) facts.most = kInfinity;
  }
  return facts;
}

double Follower::nodes_at(const Places& places) const {
  double count = 0;
  for (const Place& place : places) {
    const PathIndex::Entry& entry = index_[place.path];
    count += place.text || entry.is_pool() || place.path == 0 ? kInfinity : static_cast<double>(entry.node->count);
  }
  return count;
}

void Follower::read_values(Facts& facts, Wanted wanted, const std::string& where) {
  NumberRange range;
  bool any_readable = false;
  facts.longest = 0;
  for (const Place& place : facts.places) {
    check_kept(place, wanted);
    if (reach_.sketch != nullptr) needs(level_of_values(index_, place, wanted));
    const PathIndex::Entry& entry = index_[place.path];
    const bool composed = entry.node->branches > 0 || entry.is_pool() || place.path == 0;
    const std::uint64_t longest = composed ? outline_.largest_unit : entry.node->longest_value(place.key);
    facts.longest = std::max(facts.longest, static_cast<double>(std::max(longest, entry.node->longest_blank)));
    if (!needs_conversion(wanted)) continue;
    bool exact = true;
    const FieldStats field = field_at(index_, place, exact);
    if (composed) {
      range.add(-kInfinity);
      range.add(kInfinity);
    }
    const std::optional<WithinRecords::AfterKey> after =
        entry.name != WithinRecords::kKeyName ? known_after_key(place) : std::nullopt;
    if (after && !after->has_others && wanted == Wanted::number && rule_.thousands.empty() && !composed) {
      range.merge(after->numbers);
      any_readable = any_readable || after->numbers.count > 0;
      continue;
    }
    range.merge(range_of(field, wanted, rule_));
    any_readable = any_readable || composed || has_readable(field, wanted, rule_);
    if (rule_.decimal_comma && rule_.thousands.empty() && field.values.many && field.numbers.count > 0)
      found_.maybe_grouped.insert(where);
    if (!rule_.skip_non_numeric) find_unreadable(place, field, wanted, where);
  }
  if (needs_conversion(wanted) && !any_readable) found_.never_readable.insert(where);
  facts.low = range.count > 0 ? range.low : 0;
  facts.high = range.count > 0 ? range.high : 0;
  facts.most = std::min(facts.most, std::max(nodes_at(facts.places), 1.0));
  facts = with_room_for_rounding(std::move(facts));
}

/// `field` has all values that the place may have. Those that it has for certain are of its own key.
void Follower::find_unreadable(const Place& place, const FieldStats& field, Wanted wanted, const std::string& where) {
  const auto first_unreadable = [&](const FieldStats& values, bool one_group) -> std::optional<Obstacles::Unreadable> {
    for (const std::string_view value : shown_values(values)) {
      const bool among_numbers =
          wanted == Wanted::extreme && one_group && values.numbers.count > 0 && sorts_as_date(value);
      if (among_numbers || !is_readable(wanted, value, rule_))
        return Obstacles::Unreadable{std::string(value), index_.text(place.path), where, wanted};
    }
    return std::nullopt;
  };
  if (!found_.maybe_unreadable) found_.maybe_unreadable = first_unreadable(field, false);
  if (found_.unreadable || place.partial || place.text) return;
  const auto& keyed = index_[place.path].node->keyed;
  if (place.key.empty()) {
    found_.unreadable = first_unreadable(field, plan_.dimensions.empty());
  } else if (const auto own = keyed.find(place.key); own != keyed.end()) {
    found_.unreadable = first_unreadable(own->second, plan_.dimensions.empty());
  }
}

void Follower::check_kept(const Place& place, Wanted wanted) {
  check_not_dropped(place, wanted);
  const PathIndex::Entry& entry = index_[place.path];
  if (evidence_ == Evidence::nodes) {
    const std::uint64_t longest = entry.node->longest_value(place.key);
    if (entry.node->branches > 0 || place.path == 0 || gone_up_ || longest > kLongestNodeValue) {
      refuse(fmt::format("the node sample keeps only short values of leaves and attributes, and {} has others",
                         index_.text(place.path)));
    }
    const bool needs_blanks = wanted == Wanted::length || wanted == Wanted::text_as_written;
    const bool lost_blanks = entry.is_attribute() ? entry.node->longest_blank > kLongestNodeValue
                                                  : reach_.omissions.trimmed || entry.node->longest_blank > 0;
    if (needs_blanks && lost_blanks)
      refuse(fmt::format("the node sample did not keep the white space in {}", index_.text(place.path)));
    return;
  }
  const bool whole = place.path == 0 ? std::ranges::none_of(entry.node->children,
                                                            [](const auto& root) { return root.second.containers > 0; })
                                     : entry.node->containers == 0;
  if (!whole && evidence_ == Evidence::records)
    refuse(fmt::format("it reads all the text of {}, which is too large to be kept whole",
                       place.path == 0 ? "a document" : index_.text(place.path)));
}

void Follower::check_not_dropped(const Place& place, Wanted wanted) {
  std::string why;
  bool all_dropped = true;
  for (PathId id = place.path; id < (place.text ? place.path + 1 : index_[place.path].end); ++id) {
    if (id != place.path && index_[id].is_attribute()) continue;
    const PathNode& node = *index_[id].node;
    const std::uint64_t longest = node.longest_value();
    const bool pooled = index_[id].is_pool() && reach_.omissions.drop.names_fields() && wanted == Wanted::length;
    const bool is_leaf_value = reach_.omissions.drop.is_too_long(longest) && node.branches == 0 && id == place.path;
    all_dropped = all_dropped && (node.dropped || is_leaf_value);
    if (why.empty() && (node.dropped || pooled || reach_.omissions.drop.is_too_long(longest))) {
      why = fmt::format("it reads {}, of which the sketch kept only the length ({})", index_.text(id),
                        node.dropped || pooled ? "--drop" : "a value is larger than --size");
    }
  }
  // Lengths can be added up only where no text that was kept runs into one.
  if (why.empty() || (wanted == Wanted::length && all_dropped)) return;
  found_.refused_for_dropped = true;
  found_.refusal = std::move(why);
}

Facts Follower::total_of(const Expression& call, Facts terms) {
  // Below a base node that is not a container, there is at most one unit's worth of nodes.
  const auto in_container = [&](const Place& place) { return is_container(place); };
  const auto is_unlisted = [&](const Place& place) { return place.text || index_[place.path].is_pool(); };
  double most = terms.most;
  if (call.arguments[0].stays_below() && !reach_.base.places.empty() &&
      std::ranges::none_of(reach_.base.places, in_container)) {
    const std::uint64_t in_unit = std::ranges::any_of(terms.places, is_unlisted)
                                      ? outline_.largest_unit
                                      : outline_.most_elements * std::max<std::size_t>(terms.places.size(), 2);
    most = std::min(most, static_cast<double>(in_unit));
    if (!terms.places.empty()) most = std::min(most, reach_.most_in_unit(terms.places));
  }
  if (call.arguments[0].type != Type::nodes) most = std::min(most, static_cast<double>(outline_.largest_unit));
  if (call.operation == count) terms.low = terms.high = 1;
  return between(std::min(0.0, times(terms.low, most)), std::max(0.0, times(terms.high, most)));
}

Facts Follower::difference(const Expression& subtraction, const Places& from, const Facts& left, const Facts& right) {
  const Facts loose = between(left.low - right.high, left.high - right.low);
  const Expression* const later = times_in(subtraction.arguments[0]);
  const Expression* const earlier = times_in(subtraction.arguments[1]);
  if (reach_.sketch == nullptr || later == nullptr || earlier == nullptr) return loose;
  const Facts ends = reach_.follow(*later, from);
  const Facts starts = reach_.follow(*earlier, from);
  if (ends.may_leave_unit || starts.may_leave_unit) return loose;
  const std::optional<Range> gap = time_gap(*reach_.sketch, index_, ends.places, starts.places);
  return gap ? between(std::max(loose.low, gap->low), std::min(loose.high, gap->high)) : loose;
}

Facts Follower::calculate(const Expression& expression, const Places& from) {
  const auto operand = [&](std::size_t i, Wanted wanted = Wanted::number) {
    return values(expression.arguments[i], from, wanted);
  };
  const auto only_range = [](const Facts& facts) {
    return Facts{.most = facts.most, .low = facts.low, .high = facts.high};
  };
  switch (expression.operation) {
    case number_literal: return between(expression.number.real(), expression.number.real());
    case last:
    case position: return between(1, static_cast<double>(std::max<std::uint64_t>(outline_.most_elements, 1)));
    case line:
    case offset: return between(0, kInfinity);
    case number: return only_range(operand(0));
    case choose: return only_range(either_branch(expression, from, Wanted::number));
    case year: return {.most = operand(0, Wanted::time).most, .low = 0, .high = 9999};
    case absolute_value: {
      const Facts of = operand(0);
      return {.most = of.most, .low = std::max({0.0, of.low, -of.high}), .high = std::max(-of.low, of.high)};
    }
    case average:
    case minimum:
    case maximum: {
      Facts all = operand(0);
      for (std::size_t i = 1; i < expression.arguments.size(); ++i) all = either(all, operand(i));
      return between(all.low, all.high);
    }
    case seconds:
      return only_range(operand(0, expression.arguments[0].type == Type::numbers ? Wanted::number : Wanted::seconds));
    case sum: return total_of(expression, operand(0));
    case string_length: {
      const Facts measured = operand(0, Wanted::length);
      // A condensed record has the length of a value, but not the blanks that a function would pass on.
      if (expression.arguments[0].type != Type::nodes && passes_blanks_on(expression.arguments[0])) needs(Level::whole);
      return {.most = measured.most, .low = 0, .high = measured.longest};
    }
    case count: {
      if (expression.arguments[0].type != Type::nodes) return total_of(expression, operand(0, Wanted::text));
      const std::pair position_before(gone_up_, gone_down_);
      Facts counted = nodes(expression.arguments[0], from, Way::whole);
      std::tie(gone_up_, gone_down_) = position_before;
      counted.most = std::min(counted.most, nodes_at(counted.places));
      return total_of(expression, counted);
    }
    default: break;
  }
  const Facts left = operand(0);
  const Facts right = expression.arguments.size() > 1 ? operand(1) : Facts{};
  switch (expression.operation) {
    case add: return between(left.low + right.low, left.high + right.high);
    case subtract: return difference(expression, from, left, right);
    case multiply: return product(left, right.low, right.high);
    case divide:
      if (right.low > 0 || right.high < 0) return quotient(left, right);
      return between(left.low >= 0 && right.low >= 0 ? 0 : -kInfinity, kInfinity);
    case modulo: {
      const double size = std::max(-right.low, right.high);
      return between(std::max(std::min(left.low, 0.0), -size), std::min(std::max(left.high, 0.0), size));
    }
    case negate: return between(-left.high, -left.low);
    default: return between(std::floor(left.low), std::ceil(left.high));
  }
}

void Follower::read_sides(const Expression& comparison, const Places& from) {
  for (const Expression& side : comparison.arguments) {
    const Facts read = values(side, from, wanted_of(comparison, side));
    const auto all_start_with_a_year = [&](double unit) { return read.low >= 1900 * unit && read.high < 2100 * unit; };
    if (std::ranges::any_of(comparison.arguments, is_likely_year) &&
        (all_start_with_a_year(1e4) || all_start_with_a_year(1e10))) {
      found_.hints.insert(fmt::format(
          "{0} has numbers, which no year equals. If they are dates, write substring({0}, 1, 4) for their year.",
          printable(side.source)));
    }
  }
}

void Follower::test(const Expression& expression, const Places& from) {
  const std::pair position_before(gone_up_, gone_down_);
  const Operation operation = expression.operation;
  const bool of_truths = operation == logical_or || operation == logical_and || operation == boolean ||
                         operation == logical_not || operation == choose ||
                         (is_comparison(operation) && expression.compared == Compared::truths);
  if (expression.type == Type::nodes) {
    nodes(expression, from, Way::exists);
  } else if (expression.type != Type::truth) {
    values(expression, from, Wanted::text);
  } else if (of_truths) {
    for (const Expression& argument : expression.arguments)  // the first side may settle it
      test(argument, &argument == expression.arguments.data() ? from : some_of(from));
  } else if (is_comparison(operation)) {
    read_sides(expression, from);
  } else {
    for (const Expression& argument : expression.arguments)
      values(argument, from, &argument == expression.arguments.data() ? wanted_of_subject(expression) : Wanted::text);
    if (operation == lang)
      needs(level_of_attributes(index_, [](std::string_view name) { return name == "@xml:lang"; }));
    if (operation == lang && evidence_ == Evidence::nodes)
      refuse("the node sample does not keep the ancestors' attributes");
  }
  std::tie(gone_up_, gone_down_) = position_before;
}

}  // namespace statsreduce
