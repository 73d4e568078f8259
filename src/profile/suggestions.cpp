#include "profile/suggestions.hpp"

#include <fmt/format.h>

#include <cmath>

#include "query/plan/plan.hpp"
#include "schema/record_schema.hpp"

namespace statsreduce {
namespace {

std::string as_literal(std::string_view text) { return fmt::format("\"{}\"", text); }

bool is_plain(std::string_view text) { return printable(text) == text && text.find('"') == std::string_view::npos; }

/// A field of a record, and how well it would serve in a query.
struct Candidate {
  std::string path;
  double score = 0;

  void consider(const std::string& other, double other_score) {
    if (other_score > score) *this = {other, other_score};
  }
};

struct Candidates {
  Candidate dimension, measure, date;

  void consider(const std::string& path, std::string_view name, const FieldStats& field, double records,
                double closeness) {
    const auto count = static_cast<double>(field.count());
    if (count == 0 || field.dropped) return;
    const double score = std::min(count / records, 1.0) * closeness;
    const auto values = static_cast<double>(field.values.counts.size());
    const std::string lower = ascii_lower(name);
    const bool identifier =
        lower.ends_with("id") || lower.ends_with("ref") || lower.ends_with("year") || lower.ends_with("changeset");
    if (field.dates == field.count()) {
      if (field.months.counts.size() > 1) date.consider(path, score);
    } else if (field.numbers.count > 0 && field.numbers.count + field.missing == field.count()) {
      if (!identifier && field.numbers.low < field.numbers.high)
        measure.consider(path, score * (field.values.many ? 2 : 1));
    } else if (values > 1 && 2 * values <= count) {
      dimension.consider(path, score * std::min(values, 6.0) / (values > 100 ? 3 : 1));
    }
  }
};

Candidates candidates_below(const PathIndex& index, PathId base) {
  Candidates found;
  const auto records = static_cast<double>(index[base].node->count);
  for (PathId id = base; id < index[base].end; ++id) {
    const PathIndex::Entry& entry = index[id];
    if (entry.is_pool() || entry.node->branches > 0 || is_namespace_declaration(entry.name) ||
        entry.depth > index[base].depth + 6)
      continue;
    const double closeness = (index.may_repeat(id, base) ? 0.5 : 1) / std::sqrt(entry.depth - index[base].depth + 2);
    if (entry.node->keyed.empty() && !is_key_attribute(entry.name))
      found.consider(index.query_text(id, base), entry.name, entry.node->unkeyed, records, closeness);
    if (entry.name == "@name" && index[entry.parent].node->children.size() == 1)
      found.consider(index.query_text(id, base), "", entry.node->unkeyed, records, closeness);
    const PathId element = entry.is_attribute() ? entry.parent : id;
    if (element == base || entry.node->unkeyed.count() > 0) continue;
    for (const auto& [key, field] : entry.node->keyed) {
      const std::size_t equals = key.find('=');
      const std::string path =
          fmt::format("{}[@{}={}]{}", index.query_text(element, base), key.substr(0, equals),
                      as_literal(key.substr(equals + 1)), entry.is_attribute() ? "/" + std::string(entry.name) : "");
      if (is_plain(key)) found.consider(path, key, field, records, closeness);
    }
  }
  return found;
}

/// The scanner lets a name have characters that XML, and so XPath, does not.
bool is_unparsable(const Query& query) {
  try {
    std::ignore = QueryPlan(query);
    return false;
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

std::vector<Query> suggest_queries(const PathIndex& index) {
  const PathId base = main_record(index);
  if (base == 0) return {};
  const Query rows{.base = index.query_text(base)};
  std::vector<Query> queries;
  const auto add = [&](const std::string& by, const std::string& measure) {
    Query& query = queries.emplace_back(rows);
    if (!by.empty()) query.by = {by};
    if (!measure.empty()) query.aggregates = {{Aggregate::avg, measure}, {Aggregate::max, measure}};
  };
  if (index[base].node->containers == 0) {
    const auto [dimension, measure, date] = candidates_below(index, base);
    if (dimension.score > 0) add(dimension.path, "");
    if (measure.score > 0) add(dimension.path, measure.path);
    if (date.score > 0) {
      add(fmt::format("substring({}, 1, 7)", date.path), "");
      queries.back().sort = "key";
    }
  }
  if (queries.empty()) add("", "");
  std::erase_if(queries, is_unparsable);
  if (queries.size() < 2) queries.push_back({.base = "//*", .by = {"name()"}});
  return queries;
}

}  // namespace statsreduce
