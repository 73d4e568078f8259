#include "query/query_file.hpp"

#include <filesystem>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "input/source.hpp"
#include "query/plan.hpp"

namespace statsreduce {
namespace {

/// `[0.9, price]`, or a list of those.
void read_quantiles(const Yaml& yaml, std::vector<Aggregate>& aggregates) {
  const std::vector<Yaml> pairs = yaml.items();
  for (const Yaml& pair : pairs.empty() || pairs.front().is_text() ? std::vector{yaml} : pairs) {
    const std::vector<Yaml> parts = pair.items();
    if (parts.size() != 2) pair.refuse("quantile takes a fraction and a path, such as [0.9, sales/@value]");
    aggregates.push_back({Aggregate::quantile, parts[1].text(), parts[0].number()});
  }
}

}  // namespace

void read_namespaces(const Yaml& yaml, std::map<std::string, std::string>& namespaces) {
  if (yaml.is_map()) {
    for (const auto& [prefix, uri] : yaml.entries()) namespaces[prefix] = uri.text();
  } else {
    for (const std::string& binding : yaml.texts()) bind_namespace(namespaces, binding);
  }
}

void bind_namespace(std::map<std::string, std::string>& namespaces, const std::string& binding) {
  const std::size_t equals = binding.find('=');
  if (equals == std::string::npos || equals == 0) fail(Fault::usage, "--ns takes PREFIX=URI, not {}", quote(binding));
  namespaces[binding.substr(0, equals)] = binding.substr(equals + 1);
}

std::vector<std::pair<std::string, Yaml>> read_named_items(const std::string& path) {
  if (!std::filesystem::exists(path)) fail(Fault::usage, "{}: there is no such query file", path);
  const Yaml file = Yaml::parse(read_file(path), path);
  std::vector<std::pair<std::string, Yaml>> items;
  std::set<std::string> names;
  for (const Yaml& item : (file["queries"].given() ? file["queries"] : file).items()) {
    if (!item.is_map()) item.refuse("a query must be a mapping, such as `- {name: orders, base: //order}`");
    const std::string name = item["name"].text_or(fmt::format("query {}", items.size() + 1));
    if (!names.insert(name).second) item.refuse(fmt::format("two queries are named {}", quote(name)));
    items.emplace_back(name, item);
  }
  if (items.empty()) file.refuse("the file lists no queries");
  return items;
}

Query read_query(const Yaml& item, const Query& defaults) {
  item.allow_keys({"name",   "base",          "by",         "count",
                   "sum",    "avg",           "min",        "max",
                   "median", "quantile",      "distinct",   "ns",
                   "sort",   "limit",         "confidence", "error",
                   "from",   "decimal-comma", "thousands",  "skip-non-numeric"});
  Query query = defaults;
  query.base = item["base"].text();
  query.by = item["by"].texts();
  for (const auto& [key, value] : item.entries()) {
    const auto* const name = std::ranges::find(kAggregateNames, key);
    if (name == kAggregateNames.end()) continue;
    const auto kind = static_cast<Aggregate::Kind>(name - kAggregateNames.begin());
    if (kind == Aggregate::count) {
      if (!value.given() || value.flag()) query.aggregates.emplace_back();
    } else if (kind == Aggregate::quantile) {
      read_quantiles(value, query.aggregates);
    } else {
      if (!value.given()) value.refuse(key + " needs a path");
      for (const std::string& measure : value.texts()) query.aggregates.push_back({kind, measure});
    }
  }
  read_namespaces(item["ns"], query.namespaces);
  query.sort = item["sort"].text_or(query.sort);
  if (item["limit"].given()) query.limit = item["limit"].whole(0, std::uint64_t{1} << 53);
  query.confidence = item["confidence"].number_or(query.confidence);
  if (item["error"].given()) query.error = item["error"].number();
  const std::string from = item["from"].text_or(query.from_nodes ? "nodes" : "records");
  if (from != "nodes" && from != "records") item["from"].refuse("from must be records or nodes");
  query.from_nodes = from == "nodes";
  query.decimal_comma |= item["decimal-comma"].flag();
  query.thousands = item["thousands"].text_or(query.thousands);
  query.skip_non_numeric |= item["skip-non-numeric"].flag();
  return query;
}

std::string as_options(const Query& query) {
  std::string line = "--base " + shell_word(query.base);
  for (const std::string& by : query.by) line += " --by " + shell_word(by);
  for (const Aggregate& aggregate : query.aggregates) {
    line += fmt::format(" --{}", kAggregateNames[aggregate.kind]);
    if (aggregate.kind == Aggregate::quantile) line += fmt::format(" {}", aggregate.fraction);
    if (aggregate.kind != Aggregate::count) line += ' ' + shell_word(aggregate.measure);
  }
  for (const auto& [prefix, uri] : query.namespaces) line += " --ns " + shell_word(fmt::format("{}={}", prefix, uri));
  if (!query.sort.empty()) line += " --sort " + shell_word(query.sort);
  if (query.limit) line += fmt::format(" --limit {}", *query.limit);
  if (query.confidence != Query().confidence) line += fmt::format(" --confidence {}", query.confidence);
  if (query.error) line += fmt::format(" --error {}", *query.error);
  if (query.from_nodes) line += " --from nodes";
  if (query.decimal_comma) line += " --decimal-comma";
  if (!query.thousands.empty()) line += " --thousands " + shell_word(query.thousands);
  if (query.skip_non_numeric) line += " --skip-non-numeric";
  return line;
}

}  // namespace statsreduce
