#include "xpath/habits.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <array>
#include <map>
#include <span>
#include <vector>

#include "base/text.hpp"
#include "xpath/vocabulary.hpp"

namespace statsreduce {
namespace {

/// A value or a plain path, with its predicates.
constexpr std::string_view kOperand =
    R"re((?:"[^"]*"|'[^']*'|[^\s,()\[\]"'=<>!]+(?:\[[^\]]*\][^\s,()\[\]]*|\([^()]*\))*))re";

struct Habit {
  std::string_view pattern;  ///< `{0}` stands for an operand.
  std::string_view name;
  std::string_view rewrite;
};

constexpr std::array kHabits{
    Habit{"===?", "==", "="},
    Habit{"<>|!==", "<>", "!="},
    Habit{"=>", "=>", ">="},
    Habit{R"(\s*&&?\s*)", "&&", " and "},
    Habit{R"(\s*\|\|\s*)", "||", " or "},
    Habit{R"(\s*%\s*)", "%", " mod "},
    Habit{R"(\bif\s*\((.*)\)\s*then\s+({0})\s+else\s+({0}))", "then and else here", R"(if(\1, \2, \3))"},
    Habit{R"(\bAND\b)", "AND", "and"},
    Habit{R"(\bOR\b)", "OR", "or"},
    Habit{R"(({0})\s+(?i:is\s+not\s+(?:null|none)))", "is not null", R"(boolean(\1))"},
    Habit{R"(({0})\s+(?i:is\s+(?:null|none)))", "is null", R"(not(\1))"},
    Habit{R"(({0})\s+(?i:between)\s+({0})\s+(?i:and)\s+({0}))", "between", R"((\1 >= \2 and \1 <= \3))"},
    Habit{R"re(({0})\s+(?i:like)\s+(["'])%([^%_"']*)%["'])re", "like", R"(contains(\1, \2\3\2))"},
    Habit{R"re(({0})\s+(?i:like)\s+(["'])([^%_"']*)%["'])re", "like", R"(starts-with(\1, \2\3\2))"},
    Habit{R"re(({0})\s+(?i:like)\s+(["'])%([^%_"']*)["'])re", "like", R"(ends-with(\1, \2\3\2))"},
    Habit{R"((?:!|\b(?i:not)\s+)({0}(?:\s*[=<>]=?\s*{0})?))", "not without brackets", R"(not(\1))"},
};

/// Finds the match that the parser stopped in or beside, and its groups.
bool match_at(const RE2& pattern, std::string_view text, std::size_t at, std::span<re2::StringPiece> groups) {
  const int wanted = pattern.NumberOfCapturingGroups() + 1;
  for (std::size_t from = 0; pattern.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), wanted);) {
    const auto begin = static_cast<std::size_t>(groups[0].data() - text.data());
    from = begin + groups[0].size();
    if (from >= at) return begin <= at;
  }
  return false;
}

std::string advice(std::string_view habit, std::string_view text, re2::StringPiece found, std::string_view instead) {
  const std::string_view before(text.data(), found.data());
  const std::string_view after = text.substr(before.size() + found.size());
  return printable(fmt::format("XPath has no {}; write {}{}{}", habit, before, instead, after));
}

/// `a in (1, 2)`, and XPath 2's `a = (1, 2)`.
std::string advice_for_list(std::string_view text, std::size_t at) {
  const RE2 pattern(fmt::format(R"(({0})(?:\s+(?i:(not)\s+)?(?i:in)|\s*=)\s*[(\[]((?:\s*{0}\s*,?)+)[)\]])", kOperand));
  std::array<re2::StringPiece, 4> groups;
  if (!match_at(pattern, text, at, groups)) return "";
  std::vector<std::string> choices;
  const RE2 next_item(fmt::format("({})", kOperand));
  for (std::string item; RE2::FindAndConsume(&groups[3], next_item, &item);)
    choices.push_back(fmt::format("{} = {}", std::string_view(groups[1].data(), groups[1].size()), item));
  const std::string any = fmt::format("{}({})", groups[2].empty() ? "" : "not", fmt::join(choices, " or "));
  return advice("lists of values", text, groups[0], any);
}

}  // namespace

std::string advice_for_syntax(std::string_view text, std::size_t at) {
  if (std::string found = advice_for_list(text, at); !found.empty()) return found;
  for (const Habit& habit : kHabits) {
    const RE2 pattern(fmt::format(fmt::runtime(habit.pattern), kOperand));
    std::array<re2::StringPiece, 4> groups;
    if (!match_at(pattern, text, at, groups)) continue;
    std::string instead;
    pattern.Rewrite(&instead, habit.rewrite, groups.data(), static_cast<int>(groups.size()));
    return advice(habit.name, text, groups[0], instead);
  }
  return "";
}

std::string advice_for_function(std::string_view name) {
  static const std::map<std::string_view, std::string_view> others{{"mean", "avg"},
                                                                   {"average", "avg"},
                                                                   {"len", "string-length"},
                                                                   {"length", "string-length"},
                                                                   {"lower", "lower-case"},
                                                                   {"upper", "upper-case"},
                                                                   {"trim", "normalize-space"},
                                                                   {"strip", "normalize-space"},
                                                                   {"substr", "substring"},
                                                                   {"ceil", "ceiling"},
                                                                   {"int", "floor"},
                                                                   {"float", "number"},
                                                                   {"str", "string"},
                                                                   {"exists", "boolean"},
                                                                   {"empty", "not"},
                                                                   {"distinct", "distinct-values"},
                                                                   {"split", "tokenize"},
                                                                   {"join", "string-join"},
                                                                   {"ifnull", "coalesce"},
                                                                   {"startswith", "starts-with"},
                                                                   {"endswith", "ends-with"},
                                                                   {"to-date", "parse-date"},
                                                                   {"strptime", "parse-date"},
                                                                   {"year-from-date", "year"}};
  std::string plain = ascii_lower(name);
  std::ranges::replace(plain, '_', '-');
  if (const auto other = others.find(plain); other != others.end()) plain = other->second;
  return find_function(plain) != nullptr ? fmt::format("; write {}()", plain) : "";
}

}  // namespace statsreduce
