// The evaluator's functions of text. Given several values in one argument, each gives one result for each.
#include <re2/re2.h>

#include <array>
#include <cmath>
#include <cstring>
#include <unordered_set>

#include "base/fail.hpp"
#include "base/value.hpp"
#include "columns/evaluator.hpp"
#include "xpath/advice.hpp"

namespace statsreduce {
namespace {

using enum Operation;

std::size_t character_end(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && is_continuation_byte(text[at]);) ++at;
  return at;
}

/// The characters at positions from `first` and before `end`, counted from 1.
std::string_view characters(std::string_view text, double first, double end) {
  if (!(first < end)) return {};
  const auto skipped = [&](double position) {
    return static_cast<std::size_t>(std::clamp(position - 1, 0.0, static_cast<double>(text.size())));
  };
  const std::size_t before = skipped(first);
  const std::size_t wanted = skipped(end) - before;
  text.remove_prefix(leading_characters(text, before).size());
  return leading_characters(text, wanted);
}

std::string translated(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); at = character_end(text, at)) {
    const std::string_view character = text.substr(at, character_end(text, at) - at);
    const std::size_t found = from.find(character);
    const auto position = static_cast<double>(count_characters(from.substr(0, found)) + 1);
    result += found == std::string_view::npos ? character : characters(to, position, position + 1);
  }
  return result;
}

/// The matches of a pattern (their first group, if it has one), or what lies between them.
void add_matches(std::string_view text, const RE2& pattern, bool between, std::vector<std::string_view>& results) {
  const int groups = between ? 1 : std::min(2, pattern.NumberOfCapturingGroups() + 1);
  const auto add_result = [&](std::string_view part) {
    if (!part.empty()) results.push_back(part);
  };
  std::array<re2::StringPiece, 2> match;
  std::size_t token = 0;
  for (std::size_t at = 0;
       at < text.size() && pattern.Match(text, at, text.size(), RE2::UNANCHORED, match.data(), groups);) {
    const auto begin = static_cast<std::size_t>(match[0].data() - text.data());
    at = match[0].empty() ? character_end(text, begin) : begin + match[0].size();
    if (match[0].empty()) continue;
    const re2::StringPiece found = match[static_cast<std::size_t>(groups) - 1];
    add_result(between ? text.substr(token, begin - token) : std::string_view(found.data(), found.size()));
    token = at;
  }
  if (between) add_result(text.substr(token));
}

bool has_part(Operation test, std::string_view text, std::string_view part) {
  if (test == starts_with) return text.starts_with(part);
  if (test == ends_with) return text.ends_with(part);
  return part.empty() || (!text.empty() && memmem(text.data(), text.size(), part.data(), part.size()) != nullptr);
}

/// In the order of their first occurrence.
Texts distinct_in_rows(const Texts& values) {
  Texts distinct;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (row > 0 && values.rows[row] == values.rows[row - 1]) {
      distinct.rows.push_back(distinct.rows.back());
      continue;
    }
    std::unordered_set<std::string_view> seen;
    const std::uint32_t begin = distinct.mark();
    std::ranges::copy_if(values[row], std::back_inserter(distinct.items),
                         [&](std::string_view value) { return seen.insert(value).second; });
    distinct.add_row_since(begin);
  }
  return distinct;
}

[[noreturn]] void refuse_two_lists(const Expression& call, std::size_t one, std::size_t other) {
  fail(Fault::usage,
       "in {}, both {} and {} give several values, and nothing says which go together. Make the repeating element the "
       "--base, or use string-join()",
       call.source, call.arguments[one].source, call.arguments[other].source);
}

}  // namespace

/// As in XPath, no node at all is the empty text.
Texts Evaluator::argument(const Expression& expression, const Focus& focus, Wanted wanted) {
  Texts found = texts(expression, focus, wanted);
  fill_empty_rows(found, [] { return std::string_view(); });
  return found;
}

Truths Evaluator::test_texts(const Expression& call, const Focus& focus) {
  const Operation operation = call.operation;
  const auto any_subject = [&](const auto& test) {
    Lists<std::uint8_t> passes = converted<std::uint8_t>(call.arguments[0], focus, wanted_of_subject(call), test);
    fill_empty_rows(passes, [&] { return test(""); });
    return any_in_rows(passes.rows, passes.items);
  };
  if (operation == matches)
    return any_subject([&](std::string_view text) { return RE2::PartialMatch(text, *call.pattern); });
  if (operation == is_number)
    return any_subject([&](std::string_view text) { return converter_.rule().read(trim(text)).has_value(); });
  if (operation == is_date) return any_subject([](std::string_view text) { return read_time(trim(text)).has_value(); });
  if (const Expression& part = call.arguments[1]; part.operation == text_literal)
    return any_subject([&](std::string_view text) { return has_part(operation, text, part.text); });
  const Texts subjects = argument(call.arguments[0], focus, wanted_of_subject(call));
  const Texts parts = argument(call.arguments[1], focus);
  Truths results(focus.size());
  for (std::size_t row = 0; row < focus.size(); ++row) {
    results[row] = std::ranges::any_of(parts[row], [&](std::string_view part) {
      return std::ranges::any_of(subjects[row], [&](std::string_view text) { return has_part(operation, text, part); });
    });
  }
  return results;
}

std::string_view Evaluator::parsed_date(const Expression& call, std::string_view text) {
  const std::string& where = call.arguments[0].source;
  if (is_absent(text)) return {};
  if (std::optional<std::string> spelling = parse_time(text, call.text)) {
    converter_.accept(*spelling, where);
    return keep(*spelling);
  }
  if (!converter_.rule().skip_non_numeric) {
    const std::string fitting = formats_that_fit(text);
    fail(Fault::usage, "{} has the value {}, which is no date with a year in the format {}. {}", where, quote(text),
         quote(call.text),
         fitting.empty() ? "Check the format, which is strptime's; if the value is no date, add --skip-non-numeric to "
                           "leave such values out"
                         : "Its format is " + fitting);
  }
  converter_.skip(text, where);
  return {};
}

Texts Evaluator::text_function(const Expression& call, const Focus& focus, Wanted wanted) {
  if (reads_name(call.operation)) return names(call, focus);
  switch (call.operation) {
    case text_literal: return same_for_all(std::string_view(call.text), focus.size());
    case file:
    case site: {
      std::vector<std::string_view> found;
      const Shard* before = nullptr;
      for (const NodeId node : focus.nodes) {
        const Shard* const shard = tree_.origin_of(node).shard;
        if (std::exchange(before, shard) == shard) {
          found.push_back(found.back());
        } else {
          // A file's name is the one text that the scanner has not checked.
          found.push_back(keep(call.operation == file ? printable(shard->name) : std::to_string(shard->site)));
        }
      }
      return one_for_each(std::move(found));
    }
    case string: return argument(call.arguments[0], focus, wanted);
    case coalesce: return first_given(call, focus, wanted);
    case string_join: return joined(call, focus);
    case distinct_values: return distinct_in_rows(texts(call.arguments[0], focus));
    case choose:
      return branches<std::string_view>(
          call, focus, [&](const Expression& branch, const Focus& part) { return texts(branch, part, wanted); });
    default: return for_each_value(call, focus);
  }
}

Texts Evaluator::names(const Expression& call, const Focus& focus) {
  Nodes named = nodes(call.arguments[0], focus);
  Texts found{{}, std::move(named.rows)};
  for (const NodeId node : named.items) {
    const std::string_view full = tree_[node].name();
    if (call.operation == namespace_uri) {
      found.items.push_back(namespaces_.uri_of(node));
    } else {
      found.items.push_back(call.operation == name ? full : statsreduce::local_name(full));
    }
  }
  fill_empty_rows(found, [] { return std::string_view(); });
  return found;
}

Texts Evaluator::first_given(const Expression& call, const Focus& focus, Wanted wanted) {
  Texts results{{}, std::vector<Slice>(focus.size())};
  for (const Expression& next : call.arguments) {
    RowNumbers open;
    for (std::uint32_t row = 0; row < focus.size(); ++row) {
      if (results.rows[row].empty()) open.push_back(row);
    }
    Texts found = texts(next, focus.part(open), wanted);
    Truths is_given(found.items.size());
    std::ranges::transform(found.items, is_given.begin(), [&](std::string_view value) {
      return needs_conversion(wanted) ? !is_absent(trim(value)) : !trim(value).empty();
    });
    keep_items(found, is_given);
    place_rows(results, open, found);
  }
  return results;
}

Texts Evaluator::joined(const Expression& call, const Focus& focus) {
  const Texts separators =
      call.arguments.size() > 1 ? argument(call.arguments[1], focus) : same_for_all(std::string_view(), focus.size());
  const Texts parts = texts(call.arguments[0], focus);
  std::vector<std::string_view> results;
  for (std::size_t row = 0; row < focus.size(); ++row) {
    const std::string_view separator = separators[row][0];
    if (row > 0 && parts.rows[row] == parts.rows[row - 1] && separator == separators[row - 1][0]) {
      results.push_back(results.back());
      continue;
    }
    scratch_.clear();
    for (const std::string_view& part : parts[row]) {
      if (&part != parts[row].data()) scratch_ += separator;
      scratch_ += part;
    }
    results.push_back(keep(scratch_));
  }
  return one_for_each(std::move(results));
}

Texts Evaluator::for_each_value(const Expression& call, const Focus& focus) {
  const bool reads_time = call.operation == parse_date || call.operation == month;
  std::vector<Texts> lists;
  std::vector<std::vector<Number>> positions;
  for (const Expression& next : call.arguments) {
    if (call.operation == substring && !lists.empty()) {
      positions.push_back(single_numbers(next, focus));
    } else {
      lists.push_back(argument(next, focus, reads_time ? Wanted::time : Wanted::text));
    }
  }
  Texts results;
  results.rows.reserve(focus.size());
  results.items.reserve(focus.size());
  std::vector<std::string_view> arguments(lists.size());
  std::vector<double> numbers(positions.size());
  for (std::size_t row = 0; row < focus.size(); ++row) {
    const auto is_as_before = [&](const Texts& list) { return list.rows[row] == list.rows[row - 1]; };
    if (row > 0 && positions.empty() && focus.weights.empty() && std::ranges::all_of(lists, is_as_before)) {
      results.rows.push_back(results.rows.back());
      continue;
    }
    std::size_t varied = 0;
    for (std::size_t i = 0; i < lists.size(); ++i) {
      arguments[i] = lists[i][row][0];
      if (i == 0 || lists[i][row].size() == 1) continue;
      if (lists[varied][row].size() > 1) refuse_two_lists(call, varied, i);
      varied = i;
    }
    for (std::size_t i = 0; i < positions.size(); ++i) numbers[i] = std::floor(positions[i][row].real() + 0.5);
    weigh(focus.weights, row);
    const std::uint32_t begin = results.mark();
    for (const std::string_view value : lists[varied][row]) {
      arguments[varied] = value;
      add_result(call, arguments, numbers, results.items);
    }
    results.add_row_since(begin);
  }
  return results;
}

void Evaluator::add_result(const Expression& call, std::span<const std::string_view> arguments,
                           std::span<const double> numbers, std::vector<std::string_view>& results) {
  const std::string_view text = arguments[0];
  switch (call.operation) {
    case tokenize:
    case extract: return add_matches(text, *call.pattern, call.operation == tokenize, results);
    case parse_date: return results.push_back(parsed_date(call, trim(text)));
    case normalize_space: return results.push_back(keep(collapse(text, " \t\r\n")));
    case lower_case: return results.push_back(keep(unicode_lower(text)));
    case upper_case: return results.push_back(keep(unicode_upper(text)));
    case translate: return results.push_back(keep(translated(text, arguments[1], arguments[2])));
    case substring:
      return results.push_back(characters(text, numbers[0], numbers.size() > 1 ? numbers[0] + numbers[1] : kInfinity));
    case month: {
      const std::optional<WrittenTime> time = time_of(trim(text), call.arguments[0].source);
      const bool has_month = time && time->precision != WrittenTime::Precision::year;
      return results.push_back(has_month ? keep(fmt::format("{:04}-{:02}", time->year, time->month)) : "");
    }
    case replace:
      scratch_ = text;
      RE2::GlobalReplace(&scratch_, *call.pattern, arguments[1]);
      return results.push_back(keep(scratch_));
    case concat:
      scratch_.clear();
      for (const std::string_view part : arguments) scratch_ += part;
      return results.push_back(keep(scratch_));
    default: {
      const std::size_t found = text.find(arguments[1]);
      if (found == std::string_view::npos) return results.push_back({});
      return results.push_back(call.operation == substring_before ? text.substr(0, found)
                                                                  : text.substr(found + arguments[1].size()));
    }
  }
}

}  // namespace statsreduce
