#include "query/plan.hpp"

#include <fmt/format.h>

#include <array>

#include "base/fail.hpp"

namespace statsreduce {
namespace {

Expression parse(std::string_view option, const std::string& text, const Namespaces& namespaces) {
  try {
    return parse_expression(text, namespaces);
  } catch (const Error& error) {
    fail(error.fault(), "in --{}: {}", option, error.what());
  }
}

std::string source_of(std::span<const PathStep> steps) {
  std::string text;
  for (const PathStep& step : steps) {
    const bool anywhere = step.axis == Axis::descendant && !step.source.starts_with("descendant::");
    if (!text.empty()) text += anywhere ? "//" : "/";
    text += step.source;
  }
  return text.empty() ? "." : text;
}

std::optional<SharedPrefix> shared_prefix(const QueryPlan& plan, const Expression& first, const Expression& second) {
  const Expression* one = path_inside(first);
  const Expression* other = path_inside(second);
  if (one == nullptr || other == nullptr || one->absolute != other->absolute) return std::nullopt;
  const auto [rest, other_rest] =
      std::ranges::mismatch(one->steps, other->steps, [](const PathStep& left, const PathStep& right) {
        return left.axis == right.axis && left.source == right.source;
      });
  SharedPrefix shared{*one, {}};
  shared.prefix.steps.assign(one->steps.begin(), rest);
  if (shared.prefix.steps.empty()) return std::nullopt;
  const std::string prefix = source_of(shared.prefix.steps);
  shared.problem = fmt::format(
      "--by {} and --by {} both go through {}, which repeats, so values of different {} would be paired. To count each "
      "with "
      "its own values, write --base {} --by {} --by {}",
      first.source, second.source, prefix, prefix, shell_word(plan.query.base + '/' + prefix),
      shell_word(source_of({rest, one->steps.end()})), shell_word(source_of({other_rest, other->steps.end()})));
  return shared;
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
                          : fmt::format("{}({})", kAggregateNames[kind], measure);
}

const Expression* Measure::nodes_in_parts() const {
  if (expression.goes_down()) return &expression;
  const bool total = expression.operation == Operation::count || expression.operation == Operation::sum;
  const bool linear = aggregate.kind == Aggregate::sum || aggregate.kind == Aggregate::avg;
  return total && linear && expression.arguments[0].goes_down() ? expression.arguments.data() : nullptr;
}

const Expression* path_inside(const Expression& expression) {
  if (expression.operation == Operation::path) return expression.arguments.empty() ? &expression : nullptr;
  const bool one_for_each = expression.type == Type::texts && expression.operation != Operation::string_join;
  return one_for_each && !expression.arguments.empty() ? path_inside(expression.arguments[0]) : nullptr;
}

bool selects_text_nodes(const Expression& expression) {
  return std::ranges::any_of(expression.steps, [&](const PathStep& step) {
    if (step.test != PathStep::any_node) return step.test == PathStep::text;
    if (step.source.empty())
      return step.axis == Axis::descendant_or_self && !is_downward((&step + 1)->axis);  // the step of `//`
    return step.source.front() != '.';
  });
}

QueryPlan::QueryPlan(Query asked) : query(std::move(asked)) {
  if (query.base.empty())
    fail(Fault::usage, "a query needs --base, such as --base //order; `describe` shows the paths");
  if (!(query.confidence > 0 && query.confidence < 1))
    fail(Fault::usage, "--confidence must be between 0 and 1, such as 0.95");
  if (query.error && !(*query.error > 0)) fail(Fault::usage, "--error must be above 0, such as 0.01");
  if (query.aggregates.empty()) query.aggregates.emplace_back();
  base = parse("base", query.base, query.namespaces);
  if (base.type != Type::nodes) fail(Fault::usage, "--base must select nodes, and {} does not", quote(query.base));
  for (const std::string& by : query.by) {
    Expression dimension = parse("by", by, query.namespaces);
    for (const Expression& earlier : dimensions) {
      if (auto shared = shared_prefix(*this, earlier, dimension)) shared_prefixes.push_back(std::move(*shared));
    }
    dimensions.push_back(std::move(dimension));
  }
  for (const Aggregate& aggregate : query.aggregates) {
    if (!(aggregate.fraction >= 0 && aggregate.fraction <= 1))
      fail(Fault::usage, "--quantile takes a fraction from 0 to 1, such as 0.9");
    measures.push_back({aggregate, aggregate.kind == Aggregate::count
                                       ? parse_expression("1")
                                       : parse(kAggregateNames[aggregate.kind], aggregate.measure, query.namespaces)});
  }
  sort_by = sort_column(query);
}

bool QueryPlan::reads_text_nodes() const { return contains(selects_text_nodes); }

}  // namespace statsreduce
