#include "extract/column_types.hpp"

#include <re2/re2.h>

#include "schema/record_schema.hpp"

namespace statsreduce {
namespace {

using enum Operation;

/// The narrowest that holds both.
CellType common_type(CellType one, CellType other) {
  const auto are = [&](CellType first, CellType second) {
    return (one == first && other == second) || (one == second && other == first);
  };
  if (one == other) return one;
  if (are(CellType::integer, CellType::real)) return CellType::real;
  return are(CellType::date, CellType::timestamp) ? CellType::timestamp : CellType::text;
}

CellType type_of_parsed_date(const std::string& format) {
  if (RE2::PartialMatch(format, "%[HIMSTRrsc]")) return CellType::timestamp;
  return RE2::PartialMatch(format, "%[dejFD]") ? CellType::date : CellType::text;
}

/// Nothing unless all its nodes are attributes or leaves.
std::optional<FieldStats> values_of(const Expression& path, const Reach& reach) {
  FieldStats values;
  for (const Place& place : reach.follow(path, reach.base.places).places) {
    const PathIndex::Entry& entry = reach.index[place.path];
    if (place.text || place.path == 0 || entry.is_pool() || entry.node->branches > 0) return std::nullopt;
    bool exact = true;
    values.merge(field_at(reach.index, place, exact));
  }
  return values;
}

class Typer {
 public:
  /// `reach` is null if there is no summary.
  explicit Typer(const Reach* reach) : reach_(reach) {}

  [[nodiscard]] CellType of(const Expression& expression) const {
    if (expression.type == Type::truth) return CellType::boolean;
    if (expression.type == Type::nodes) return of_nodes(expression);
    if (expression.type == Type::numbers) return is_whole(expression) ? CellType::integer : CellType::real;
    switch (expression.operation) {
      case parse_date: return type_of_parsed_date(expression.text);
      case site: return CellType::integer;
      case coalesce:
      case distinct_values: return of_all(expression.arguments);
      case choose: return of_all(std::span(expression.arguments).subspan(1));
      default: return CellType::text;
    }
  }

 private:
  [[nodiscard]] CellType of_all(std::span<const Expression> expressions) const {
    CellType type = of(expressions.front());
    for (const Expression& next : expressions) type = common_type(type, of(next));
    return type;
  }

  [[nodiscard]] CellType of_nodes(const Expression& path) const {
    if (reach_ == nullptr) return CellType::text;
    const std::optional<FieldStats> values = values_of(path, *reach_);
    return values ? type_of(*values) : CellType::text;
  }

  /// For an expression that gives numbers.
  [[nodiscard]] bool is_whole(const Expression& expression) const {
    switch (expression.operation) {
      case number_literal: return expression.number.integer().has_value();
      case count:
      case string_length:
      case position:
      case last:
      case line:
      case offset:
      case year:
      case Operation::floor:
      case ceiling:
      case Operation::round: return true;
      case divide:
      case average:
      case seconds: return false;
      case choose: return of_all(std::span(expression.arguments).subspan(1)) == CellType::integer;
      default: return of_all(expression.arguments) == CellType::integer;
    }
  }

  const Reach* reach_;
};

/// Whether it could only have several values if one element had two children with the same key.
bool is_one_by_its_key(const Facts& facts, const Reach& reach) {
  if (facts.places.size() != 1 || facts.places[0].key.empty()) return false;
  const PathIndex& index = reach.index;
  const PathId field = facts.places[0].path;
  const PathId holder = index[index[field].is_attribute() ? index[field].parent : field].parent;
  return std::ranges::none_of(reach.base.places, [&](const Place& base) {
    return index.is_at_or_below(holder, base.path) && index.may_repeat(holder, base.path);
  });
}

}  // namespace

ColumnType type_by_form(const Expression& expression) {
  const Operation operation = expression.operation;
  return {Typer(nullptr).of(expression), operation == tokenize || operation == extract || operation == distinct_values};
}

bool has_number_marks(const Expression& expression, const Reach& reach) {
  const NumberRule rule = reach.plan.number_rule();
  if (!rule.decimal_comma && rule.thousands.empty()) return false;
  if (expression.type != Type::nodes)
    return expression.type == Type::texts && Typer(&reach).of(expression) == CellType::real;
  const std::optional<FieldStats> field = values_of(expression, reach);
  if (!field || field->dates > 0) return false;
  if (type_of(*field) == CellType::real) return true;
  // Of many values the summary has only examples. If another is no number, that is an error.
  std::vector<std::string_view> shown{field->text_example, field->comma_example};
  for (const auto& [value, count] : field->values.counts) shown.emplace_back(value);
  const auto is_number = [&](std::string_view value) { return is_absent(value) || rule.read(value); };
  const auto needs_the_rule = [&](std::string_view value) { return !is_absent(value) && !NumberRule().read(value); };
  return std::ranges::all_of(shown, is_number) && std::ranges::any_of(shown, needs_the_rule);
}

SummaryType type_by_summary(const Expression& expression, const Facts& facts, const Reach& reach) {
  CellType cell = Typer(&reach).of(expression);
  const double largest = std::max(-facts.low, facts.high);
  if (cell == CellType::integer && expression.type == Type::numbers && std::isfinite(largest) && largest > 0x1p63)
    cell = CellType::real;
  if (facts.most <= 1) return {{cell, false}};
  if (is_one_by_its_key(facts, reach)) return {{cell, false}, true};
  return {{cell, true}};
}

}  // namespace statsreduce
