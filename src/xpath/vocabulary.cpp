#include "xpath/vocabulary.hpp"

#include <algorithm>

namespace statsreduce {
namespace {

using enum Operation;

const std::vector<Signature> kOperators{
    {"or", logical_or, Type::truth}, {"and", logical_and, Type::truth},
    {"=", equal, Type::truth},       {"!=", not_equal, Type::truth},
    {"<", less, Type::truth},        {"<=", less_or_equal, Type::truth},
    {">", greater, Type::truth},     {">=", greater_or_equal, Type::truth},
    {"+", add, Type::numbers},       {"-", subtract, Type::numbers},
    {"*", multiply, Type::numbers},  {"div", divide, Type::numbers},
    {"mod", modulo, Type::numbers},  {"|", union_of, Type::nodes},
};

const std::vector<Signature> kFunctions{
    {"last", last, Type::numbers, 0, 0},
    {"position", position, Type::numbers, 0, 0},
    {"count", count, Type::numbers, 1, 1},
    {"local-name", Operation::local_name, Type::texts, 0, 1},
    {"namespace-uri", namespace_uri, Type::texts, 0, 1},
    {"name", name, Type::texts, 0, 1},
    {"string", string, Type::texts, 0, 1},
    {"concat", concat, Type::texts, 2, 100},
    {"starts-with", starts_with, Type::truth},
    {"ends-with", ends_with, Type::truth},
    {"contains", contains, Type::truth},
    {"substring-before", substring_before, Type::texts},
    {"substring-after", substring_after, Type::texts},
    {"substring", substring, Type::texts, 2, 3},
    {"string-length", string_length, Type::numbers, 0, 1},
    {"normalize-space", normalize_space, Type::texts, 0, 1},
    {"translate", translate, Type::texts, 3, 3},
    {"boolean", boolean, Type::truth, 1, 1},
    {"not", logical_not, Type::truth, 1, 1},
    {"true", always, Type::truth, 0, 0},
    {"false", never, Type::truth, 0, 0},
    {"lang", lang, Type::truth, 1, 1},
    {"number", number, Type::numbers, 0, 1},
    {"sum", sum, Type::numbers, 1, 1},
    {"floor", Operation::floor, Type::numbers, 1, 1},
    {"ceiling", ceiling, Type::numbers, 1, 1},
    {"round", Operation::round, Type::numbers, 1, 1},
    {"tokenize", tokenize, Type::texts, 1, 2},
    {"matches", matches, Type::truth},
    {"extract", extract, Type::texts},
    {"lower-case", lower_case, Type::texts, 1, 1},
    {"string-join", string_join, Type::texts, 1, 2},
    {"coalesce", coalesce, Type::texts, 1, 100},
    {"seconds", seconds, Type::numbers, 1, 1},
    {"parse-date", parse_date, Type::texts},
    {"abs", absolute_value, Type::numbers, 1, 1},
    {"min", minimum, Type::numbers, 1, 100},
    {"max", maximum, Type::numbers, 1, 100},
    {"avg", average, Type::numbers, 1, 1},
    {"distinct-values", distinct_values, Type::texts, 1, 1},
    {"upper-case", upper_case, Type::texts, 1, 1},
    {"replace", replace, Type::texts, 3, 4},
    {"if", choose, Type::texts, 3, 3},
    {"is-number", is_number, Type::truth, 1, 1},
    {"is-date", is_date, Type::truth, 1, 1},
    {"year", year, Type::numbers, 1, 1},
    {"month", month, Type::texts, 1, 1},
};

const std::vector<Signature> kVariables{
    {"$file", file, Type::texts},
    {"$site", site, Type::texts},
    {"$line", line, Type::numbers},
    {"$offset", offset, Type::numbers},
};

const std::map<std::string_view, Axis> kAxes{
    {"child", Axis::child},
    {"descendant", Axis::descendant},
    {"descendant-or-self", Axis::descendant_or_self},
    {"self", Axis::self},
    {"attribute", Axis::attribute},
    {"parent", Axis::parent},
    {"ancestor", Axis::ancestor},
    {"ancestor-or-self", Axis::ancestor_or_self},
    {"following-sibling", Axis::following_sibling},
    {"preceding-sibling", Axis::preceding_sibling},
    {"following", Axis::following},
    {"preceding", Axis::preceding},
};

const Signature* find_in(const std::vector<Signature>& signatures, std::string_view wanted) {
  const auto found = std::ranges::find(signatures, wanted, &Signature::name);
  return found == signatures.end() ? nullptr : &*found;
}

}  // namespace

const Signature* find_operator(std::string_view written) { return find_in(kOperators, written); }

const Signature* find_function(std::string_view written) { return find_in(kFunctions, written); }

const Signature* find_variable(std::string_view written) { return find_in(kVariables, written); }

std::optional<Axis> find_axis(std::string_view written) {
  const auto found = kAxes.find(written);
  return found == kAxes.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace statsreduce
