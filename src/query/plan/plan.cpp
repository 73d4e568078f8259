#include "query/plan/plan.hpp"

#include <fmt/format.h>

#include "base/fail.hpp"
#include "statistics/interval.hpp"

namespace statsreduce {
namespace {

Expression parse(std::string_view option, const std::string& text, const Namespaces& namespaces) {
  try {
    return parse_expression(text, namespaces);
  } catch (const Error& error) {
    fail(error.fault(), "in --{}: {}", option, error.what());
  }
}

std::optional<std::size_t> sort_column(const Query& query) {
  if (query.sort == "key") return std::nullopt;
  std::vector<std::string> names;
  for (const Aggregate& aggregate : query.aggregates) names.push_back(aggregate.name());
  auto found = std::ranges::find(names, query.sort);
  if (found == names.end()) {
    found = std::ranges::find_if(
        names, [&](const std::string& name) { return query.sort.empty() || name.starts_with(query.sort + '('); });
  }
  if (found == names.end())
    fail(Fault::usage, "--sort takes key, or one of the query's aggregates: {}", fmt::join(names, ", "));
  return found - names.begin();
}

}  // namespace

std::string Aggregate::name() const {
  if (kind == count) return "count";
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
  base = parse("base", query.base, query.namespaces);
  if (base.type != Type::nodes) fail(Fault::usage, "--base must select nodes, and {} does not", quote(query.base));
  for (const std::string& by : query.by) {
    Expression dimension = parse("by", by, query.namespaces);
    for (const Expression& earlier : dimensions)
      std::ranges::move(find_common_steps(base, earlier, dimension), std::back_inserter(common_steps));
    dimensions.push_back(std::move(dimension));
  }
  for (Aggregate& aggregate : query.aggregates) {
    if (aggregate.kind == Aggregate::count && !aggregate.measure.empty())
      fail(Fault::usage, "a count takes no measure. Put a condition in the base, or take the sum of count({})",
           aggregate.measure);
    if (aggregate.kind == Aggregate::median) aggregate.fraction = 0.5;
    if (!(aggregate.fraction >= 0 && aggregate.fraction <= 1))
      fail(Fault::usage, "--quantile takes a fraction from 0 to 1, such as 0.9");
    measures.push_back({aggregate, aggregate.kind == Aggregate::count
                                       ? parse_expression("1")
                                       : parse(name_of(aggregate.kind), aggregate.measure, query.namespaces)});
  }
  sort_by = sort_column(query);
}

void check(const Query& query) { std::ignore = QueryPlan(query); }

bool QueryPlan::reads_text_nodes() const {
  return contains([](const Expression& part) { return std::ranges::any_of(part.steps, &PathStep::finds_text); });
}

bool QueryPlan::reads_attributes() const {
  return contains([](const Expression& part) {
    return part.operation == Operation::lang || std::ranges::count(part.steps, Axis::attribute, &PathStep::axis) > 0;
  });
}

}  // namespace statsreduce
