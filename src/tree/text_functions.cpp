// The evaluator's functions of text. Given several values in one argument, each gives one result for each.
#include <re2/re2.h>

#include <array>
#include <cmath>
#include <cstring>

#include "base/fail.hpp"
#include "tree/evaluator.hpp"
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
  std::size_t begin = 0;
  std::uint64_t position = 1;
  for (; begin < text.size() && static_cast<double>(position) < first; ++position) begin = character_end(text, begin);
  std::size_t stop = begin;
  for (; stop < text.size() && static_cast<double>(position) < end; ++position) stop = character_end(text, stop);
  return text.substr(begin, stop - begin);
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

}  // namespace

/// As in XPath, no node at all is the empty text.
Evaluator::Results<std::string_view> Evaluator::argument(const Expression& expression, Focus focus, Wanted wanted) {
  Results<std::string_view> results(texts_);
  const std::size_t before = texts_.size();
  push_texts(expression, focus, wanted);
  if (texts_.size() == before) texts_.emplace_back();
  return results.seal();
}

bool Evaluator::test_texts(const Expression& call, Focus focus) {
  const auto subjects = argument(call.arguments[0], focus, wanted_of_subject(call));
  const auto any_subject = [&](const auto& test) {
    for (std::size_t i = 0; i < subjects.size(); ++i) {
      if (test(subjects[i])) return true;
    }
    return false;
  };
  if (call.operation == matches)
    return any_subject([&](std::string_view text) { return RE2::PartialMatch(text, *call.pattern); });
  const auto parts = argument(call.arguments[1], focus);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::string_view part = parts[i];
    const auto has_part = [&](std::string_view text) {
      if (call.operation != contains)
        return call.operation == starts_with ? text.starts_with(part) : text.ends_with(part);
      return part.empty() || (!text.empty() && memmem(text.data(), text.size(), part.data(), part.size()) != nullptr);
    };
    if (any_subject(has_part)) return true;
  }
  return false;
}

std::string_view Evaluator::parsed_date(const Expression& call, std::string_view text) {
  const std::string& where = call.arguments[0].source;
  if (is_absent(text)) return {};
  if (std::optional<std::string> spelling = parse_time(text, call.text)) {
    converter.accept(*spelling, where);
    return keep(std::move(*spelling));
  }
  if (!converter.rule().skip_non_numeric) {
    const std::string fitting = formats_that_fit(text);
    fail(Fault::usage, "{} has the value {}, which is no date with a year in the format {}. {}", where, quote(text),
         quote(call.text),
         fitting.empty() ? "Check the format, which is strptime's; if the value is no date, add --skip-non-numeric to "
                           "leave such values out"
                         : "Its format is " + fitting);
  }
  converter.skip(text, where);
  return {};
}

void Evaluator::push_text_function(const Expression& call, Focus focus, Wanted wanted) {
  const Expression& first = call.arguments[0];
  if (call.operation == string) {
    const std::size_t before = texts_.size();
    push_texts(first, focus, wanted);
    if (texts_.size() == before) texts_.emplace_back();
    return;
  }
  if (reads_name(call.operation)) {
    const auto found = nodes(first, focus);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const std::string_view full = tree_[found[i]].name();
      if (call.operation == namespace_uri) {
        texts_.push_back(keep(tree_.namespace_uri(found[i])));
      } else {
        texts_.push_back(call.operation == name ? full : statsreduce::local_name(full));
      }
    }
    if (found.empty()) texts_.emplace_back();
    return;
  }
  std::vector<std::string_view> results;
  if (call.operation == coalesce) {
    for (std::size_t next = 0; next < call.arguments.size() && results.empty(); ++next) {
      const auto found = texts(call.arguments[next], focus, wanted);
      for (std::size_t i = 0; i < found.size(); ++i) {
        const std::string_view value = trim(found[i]);
        const bool is_missing = needs_conversion(wanted) ? is_absent(value) : value.empty();
        if (!is_missing) results.push_back(found[i]);
      }
    }
  } else if (call.operation == string_join) {
    const std::string_view separator = call.arguments.size() > 1 ? argument(call.arguments[1], focus)[0] : "";
    const auto parts = texts(first, focus);
    std::string joined;
    for (std::size_t i = 0; i < parts.size(); ++i) joined.append(i > 0 ? separator : "").append(parts[i]);
    results.push_back(keep(std::move(joined)));
  } else {
    const std::size_t text_arguments = call.operation == substring ? 1 : call.arguments.size();
    std::vector<std::string_view> arguments;
    std::vector<std::string_view> several;
    std::size_t which = 0;
    for (std::size_t next = 0; next < text_arguments; ++next) {
      const auto found =
          argument(call.arguments[next], focus, call.operation == parse_date ? Wanted::time : Wanted::text);
      arguments.push_back(found[0]);
      if (found.size() == 1) continue;
      if (!several.empty()) {
        fail(Fault::usage,
             "in {}, both {} and {} give several values, and nothing says which go together. Make the repeating "
             "element the --base, or use string-join()",
             call.source, call.arguments[which].source, call.arguments[next].source);
      }
      which = next;
      for (std::size_t i = 1; i < found.size(); ++i) several.push_back(found[i]);
    }
    push_result(call, arguments, focus, results);
    for (const std::string_view value : several) {
      arguments[which] = value;
      push_result(call, arguments, focus, results);
    }
  }
  texts_.insert(texts_.end(), results.begin(), results.end());
}

void Evaluator::push_result(const Expression& call, std::span<const std::string_view> arguments, Focus focus,
                            std::vector<std::string_view>& results) {
  const std::string_view text = arguments[0];
  const auto whole_argument = [&](std::size_t i) {
    return std::floor(one_number(call.arguments[i], focus).real() + 0.5);
  };
  switch (call.operation) {
    case tokenize:
    case extract: return add_matches(text, *call.pattern, call.operation == tokenize, results);
    case parse_date: return results.push_back(parsed_date(call, trim(text)));
    case normalize_space: return results.push_back(keep(collapse(text, " \t\r\n")));
    case lower_case: return results.push_back(keep(unicode_lower(text)));
    case translate: return results.push_back(keep(translated(text, arguments[1], arguments[2])));
    case substring: {
      const double start = whole_argument(1);
      return results.push_back(
          characters(text, start, call.arguments.size() > 2 ? start + whole_argument(2) : kInfinity));
    }
    case concat: {
      std::string joined;
      for (const std::string_view part : arguments) joined += part;
      return results.push_back(keep(std::move(joined)));
    }
    default: {
      const std::size_t found = text.find(arguments[1]);
      if (found == std::string_view::npos) return results.push_back({});
      return results.push_back(call.operation == substring_before ? text.substr(0, found)
                                                                  : text.substr(found + arguments[1].size()));
    }
  }
}

}  // namespace statsreduce
