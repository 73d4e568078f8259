#include "query/plan/columns.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/fail.hpp"
#include "query/plan/plan.hpp"
#include "xpath/grammar.hpp"

namespace statsreduce {
namespace {

bool means(std::string_view text, const Expression& expression, const QueryPlan& plan) {
  try {
    return parse_expression(text, plan.query.namespaces) == expression;
  } catch (const Error&) {
    return false;
  }
}

/// `sum(x)`, `quantile(0.9, x)` or SQL's `count(*)`.
bool is_call_of(std::string_view text, const Measure& measure, const QueryPlan& plan) {
  std::string kind;
  std::string inside;
  if (!RE2::FullMatch(text, R"((?s)(\w+)\s*\((.*)\))", &kind, &inside) || kind != name_of(measure.aggregate.kind))
    return false;
  if (measure.aggregate.kind == Aggregate::count) return trim(inside).empty() || trim(inside) == "*";
  if (measure.aggregate.kind != Aggregate::quantile) return means(inside, measure.expression, plan);
  double fraction = 0;
  std::string measured;
  return RE2::FullMatch(inside, R"((?s)\s*([\d.]+)\s*,(.*))", &fraction, &measured) &&
         fraction == measure.aggregate.fraction && means(measured, measure.expression, plan);
}

std::optional<std::string_view> in_quotes(std::string_view text) {
  const bool is_quoted =
      text.size() > 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
  return is_quoted ? std::optional(text.substr(1, text.size() - 2)) : std::nullopt;
}

bool is_given_name(const QueryPlan& plan, std::string_view name) {
  const auto gives_it = [&](const std::string& text) {
    return split_name(text).has_name && split_name(text).name == name;
  };
  return std::ranges::any_of(plan.query.by, gives_it) ||
         std::ranges::any_of(plan.query.aggregates, gives_it, &Aggregate::measure);
}

class HavingRewriter {
 public:
  HavingRewriter(const QueryPlan& plan, std::string_view text) : plan_(plan), rest_(text) {}

  std::string rewritten() && {
    const Syntax whole = parse_syntax(rest_);
    replace_columns(whole);
    return done_.append(rest_);
  }

 private:
  void replace_columns(const Syntax& syntax) {
    const std::string_view text = trim(syntax.text);
    if (syntax.kind == Syntax::Kind::path) {
      const Syntax& first = syntax.children[0];
      const bool is_bare = syntax.children.size() == 1 && first.kind == Syntax::Kind::filter;
      const bool is_literal = is_bare && (first.children[0].kind == Syntax::Kind::number ||
                                          first.children[0].kind == Syntax::Kind::literal);
      // A text in quotes is a column's name only if that could not be written without them.
      const std::string_view quoted = in_quotes(text).value_or("");
      const bool is_name = is_given_name(plan_, quoted) && !RE2::FullMatch(quoted, R"([\pL_][\pL\d_.-]*)");
      if (const std::optional<AnswerColumn> column = is_literal && !is_name ? std::nullopt : find_column(plan_, text))
        return replace(text, *column);
      if (!is_bare) refuse(text);
    }
    if (syntax.kind == Syntax::Kind::variable) refuse(text);
    if (syntax.kind == Syntax::Kind::call && is_aggregate_of_data(syntax)) refuse(text);
    for (const Syntax& child : syntax.children) replace_columns(child);
  }

  /// Of a column, it would be just that column.
  static bool is_aggregate_of_data(const Syntax& call) {
    return call.children.size() <= 2 &&
           RE2::FullMatch(call.children[0].text, "count|sum|avg|min|max|median|stddev|distinct");
  }

  void replace(std::string_view text, AnswerColumn column) {
    const bool is_kind =
        column.kind == AnswerColumn::measure && text == name_of(plan_.measures[column.index].aggregate.kind);
    const auto is_of_kind = [&](const Measure& measure) { return name_of(measure.aggregate.kind) == text; };
    if (is_kind && plan_.measures[column.index].aggregate.name() != text &&
        std::ranges::count_if(plan_.measures, is_of_kind) > 1)
      refuse(text);
    done_.append(rest_.data(), text.data()).append("@").append(attribute_name(column));
    rest_ = {text.data() + text.size(), rest_.data() + rest_.size()};
  }

  [[noreturn]] void refuse(std::string_view text) const {
    fail(Fault::usage, "{} is not one column of this query, which has {}. To test the data, use --where", quote(text),
         printable(fmt::format("{}", fmt::join(plan_.column_names(), ", "))));
  }

  const QueryPlan& plan_;
  std::string_view rest_;
  std::string done_;
};

/// Messages should show the user's names.
void restore_names(Expression& expression, const QueryPlan& plan) {
  for (Expression& argument : expression.arguments) restore_names(argument, plan);
  const std::vector<std::string> names = plan.column_names();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t dimensions = plan.dimensions.size();
    const AnswerColumn column =
        i < dimensions ? AnswerColumn{AnswerColumn::dimension, i} : AnswerColumn{AnswerColumn::measure, i - dimensions};
    if (expression.source == '@' + attribute_name(column)) expression.source = names[i];
  }
}

}  // namespace

Named split_name(const std::string& text) {
  static const RE2 pattern(R"re((?s)(.*\S)\s+(?i:as)\s+(?:"([^"]+)"|'([^']+)'|([^\s"'()\[\]]+))\s*)re");
  Named named;
  std::string in_apostrophes;
  std::string bare;
  named.has_name = RE2::FullMatch(text, pattern, &named.expression, &named.name, &in_apostrophes, &bare);
  if (!named.has_name) return {text, text};
  named.name += in_apostrophes + bare;
  return named;
}

std::optional<AnswerColumn> find_column(const QueryPlan& plan, std::string_view text) {
  text = trim(text);
  if (const std::optional<std::string_view> name = in_quotes(text); name && is_given_name(plan, *name)) text = *name;
  const auto first_measure = [&](const auto& test) -> std::optional<AnswerColumn> {
    const auto found = std::ranges::find_if(plan.measures, test);
    if (found == plan.measures.end()) return std::nullopt;
    return AnswerColumn{AnswerColumn::measure, static_cast<std::size_t>(found - plan.measures.begin())};
  };
  if (const auto named = first_measure([&](const Measure& one) { return one.aggregate.name() == text; })) return named;
  for (std::size_t i = 0; i < plan.dimensions.size(); ++i) {
    const Named by = split_name(plan.query.by[i]);
    if (by.has_name && by.name == text) return AnswerColumn{AnswerColumn::dimension, i};
  }
  const auto is_meant = [&](const Measure& one) {
    return name_of(one.aggregate.kind) == text || is_call_of(text, one, plan);
  };
  if (const auto meant = first_measure(is_meant)) return meant;
  for (std::size_t i = 0; i < plan.dimensions.size(); ++i) {
    if (means(text, plan.dimensions[i], plan)) return AnswerColumn{AnswerColumn::dimension, i};
  }
  return std::nullopt;
}

Expression parse_having(const QueryPlan& plan, const std::string& text) {
  check_syntax(text);
  Expression condition = parse_expression(HavingRewriter(plan, text).rewritten());
  if (condition.type != Type::truth) fail(Fault::usage, "{} is no condition, such as count >= 20", quote(text));
  restore_names(condition, plan);
  return condition;
}

std::string attribute_name(AnswerColumn column) {
  return fmt::format("{}{}", column.kind == AnswerColumn::dimension ? "key" : "value", column.index + 1);
}

}  // namespace statsreduce
