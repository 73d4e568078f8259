#include "query/plan/plan.hpp"

#include <fmt/format.h>

#include "base/fail.hpp"
#include "query/plan/columns.hpp"
#include "statistics/interval.hpp"
#include "xpath/normalise.hpp"

namespace statsreduce {
namespace {

template <class Parse>
Expression naming_the_option(std::string_view option, const Parse& parse) {
  try {
    return parse();
  } catch (const Error& error) {
    fail(error.fault(), "in --{}: {}", option, error.what());
  }
}

/// The parts of `a, b` between its outermost commas.
std::vector<std::string> parts_between_commas(std::string_view text) {
  std::vector<std::string> parts(1);
  int depth = 0;
  char quote = 0;
  for (const char c : text) {
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '(' || c == '[') {
      ++depth;
    } else if (c == ')' || c == ']') {
      --depth;
    } else if (c == ',' && depth == 0) {
      parts.emplace_back();
      continue;
    }
    parts.back() += c;
  }
  for (std::string& part : parts) part = shell_word(trim(part));
  return parts;
}

/// `row` means `//row`.
void match_at_any_depth(Expression& base) {
  for (Expression& argument : base.arguments) match_at_any_depth(argument);
  if (base.operation != Operation::path || base.absolute || !base.arguments.empty()) return;
  const Axis axis = base.steps.front().axis;
  if ((axis != Axis::child && axis != Axis::attribute) || base.source.starts_with('.')) return;
  base.absolute = true;
  base.steps.insert(base.steps.begin(), PathStep{.axis = Axis::descendant_or_self});
}

void choose_order(QueryPlan& plan) {
  const std::string& sort = plan.query.sort;
  const std::optional<AnswerColumn> column =
      sort.empty() ? AnswerColumn{AnswerColumn::measure, 0} : find_column(plan, sort);
  const bool is_named_so = column && column->kind == AnswerColumn::measure;
  if (sort == "key" && !is_named_so) return;
  if (!column)
    fail(Fault::usage, "--sort takes key, or one of the query's columns: {}. For the least first, add --ascending",
         printable(fmt::format("{}", fmt::join(plan.column_names(), ", "))));
  if (column->kind == AnswerColumn::measure) {
    plan.sort_by = column->index;
  } else {
    plan.first_key = column->index;
  }
}

void share_tallies(std::vector<Measure>& measures) {
  for (std::size_t i = 0; i < measures.size(); ++i) {
    Measure& measure = measures[i];
    const auto sum = std::ranges::find_if(measures, [&](const Measure& other) {
      return other.aggregate.kind == Aggregate::sum && other.expression == measure.expression;
    });
    const bool shares = measure.aggregate.kind == Aggregate::avg && sum != measures.end();
    measure.tallied_by = shares ? static_cast<std::size_t>(sum - measures.begin()) : i;
  }
}

void check_names(const QueryPlan& plan) {
  const std::vector<std::string> names = plan.column_names();
  std::vector<std::string> texts = plan.query.by;
  for (const Aggregate& aggregate : plan.query.aggregates) texts.push_back(aggregate.measure);
  for (const std::string& text : texts) {
    if (const Named named = split_name(text); named.has_name && std::ranges::count(names, named.name) > 1)
      fail(Fault::usage, "two columns have the name {}", quote(named.name));
  }
}

}  // namespace

Expression parse_option(std::string_view option, const std::string& text, const Namespaces& namespaces) {
  if (const std::vector<std::string> parts = parts_between_commas(text); parts.size() > 1 && option != "base") {
    fail(Fault::usage, "--{0} takes one expression; write --{0} {1}", option,
         printable(fmt::format("{}", fmt::join(parts, fmt::format(" --{} ", option)))));
  }
  return naming_the_option(option, [&] { return parse_expression(text, namespaces); });
}

Expression parse_base(const std::string& base, std::span<const std::string> where, const Namespaces& namespaces) {
  Expression nodes = parse_option("base", base, namespaces);
  if (nodes.type != Type::nodes) fail(Fault::usage, "--base must select nodes, and {} does not", quote(base));
  if (!where.empty()) {
    const bool takes_predicates = nodes.operation != Operation::union_of && trim(base) != "/";
    std::string whole = takes_predicates ? base : '(' + base + ')';
    for (const std::string& condition : where) {
      const Expression test = parse_option("where", condition, namespaces);
      if (test.type == Type::numbers && test.operation != Operation::number_literal && !test.reads_position())
        fail(Fault::usage, "in --where, a number is a position. For a condition, write {} != 0", printable(condition));
      whole += '[' + condition + ']';
    }
    nodes = parse_option("base", whole, namespaces);
  }
  match_at_any_depth(nodes);
  return normalised(std::move(nodes));
}

std::string Aggregate::name() const {
  if (kind == count) return "count";
  if (const Named named = split_name(measure); named.has_name) return named.name;
  return kind == quantile ? fmt::format("quantile({}, {})", fraction, measure)
                          : fmt::format("{}({})", name_of(kind), measure);
}

const Expression* Measure::nodes_in_parts() const {
  if (expression.goes_down()) return &expression;
  const bool total = expression.operation == Operation::count || expression.operation == Operation::sum;
  const bool linear = aggregate.kind == Aggregate::sum || aggregate.kind == Aggregate::avg;
  return total && linear && expression.arguments[0].goes_down() ? expression.arguments.data() : nullptr;
}

Wanted Measure::wanted() const {
  if (aggregate.kind == Aggregate::distinct) return Wanted::text;
  return is_extreme() ? Wanted::extreme : Wanted::number;
}

QueryPlan::QueryPlan(Query asked) : query(std::move(asked)) {
  if (query.base.empty())
    fail(Fault::usage, "a query needs --base, such as --base //order; `describe` shows the paths");
  check_confidence(query.confidence);
  if (query.error && !(*query.error > 0)) fail(Fault::usage, "--error must be above 0, such as 0.01");
  number_rule().check();
  if (query.aggregates.empty()) query.aggregates.emplace_back();
  base = parse_base(query.base, query.where, query.namespaces);
  for (const std::string& by : query.by) {
    Expression dimension = parse_option("by", split_name(by).expression, query.namespaces);
    for (const Expression& earlier : dimensions) {
      std::ranges::move(find_common_steps(base, earlier, dimension), std::back_inserter(common_steps));
      std::ranges::move(find_common_ancestors(earlier, dimension), std::back_inserter(common_steps));
    }
    dimensions.push_back(std::move(dimension));
  }
  for (Aggregate& aggregate : query.aggregates) {
    if (aggregate.kind == Aggregate::count && !aggregate.measure.empty())
      fail(Fault::usage, "a count takes no measure. Put a condition in the base, or take the sum of count({})",
           aggregate.measure);
    if (aggregate.kind == Aggregate::median) aggregate.fraction = 0.5;
    if (!(aggregate.fraction >= 0 && aggregate.fraction <= 1))
      fail(Fault::usage, "--quantile takes a fraction from 0 to 1, such as 0.9");
    // A count is the sum of a 1 for each base node.
    const std::string measured = aggregate.kind == Aggregate::count ? "1" : split_name(aggregate.measure).expression;
    measures.push_back({aggregate, parse_option(name_of(aggregate.kind), measured, query.namespaces)});
  }
  share_tallies(measures);
  check_names(*this);
  choose_order(*this);
  for (const std::string& condition : query.having)
    having.push_back(naming_the_option("having", [&] { return parse_having(*this, condition); }));
}

std::vector<std::string> QueryPlan::column_names() const {
  std::vector<std::string> names;
  for (const std::string& by : query.by) names.push_back(split_name(by).name);
  for (const Measure& measure : measures) names.push_back(measure.aggregate.name());
  return names;
}

void check(const Query& query) { std::ignore = QueryPlan(query); }

bool QueryPlan::reads_text_nodes() const {
  return contains([](const Expression& part) { return std::ranges::any_of(part.steps, &PathStep::finds_text); });
}

bool QueryPlan::reads_places() const {
  return contains(
      [](const Expression& part) { return part.operation == Operation::line || part.operation == Operation::offset; });
}

bool QueryPlan::reads_attributes() const {
  return contains([](const Expression& part) {
    return part.operation == Operation::lang || std::ranges::count(part.steps, Axis::attribute, &PathStep::axis) > 0;
  });
}

}  // namespace statsreduce
