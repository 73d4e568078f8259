#include "options/query_options.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "options/aggregate_names.hpp"
#include "options/from_yaml.hpp"

namespace statsreduce {
namespace {

std::string option_of(Aggregate::Kind kind) { return fmt::format("--{}", name_of(kind)); }

void declare_aggregates(Options& options, std::vector<Aggregate>& aggregates) {
  options.add("--count", "", "Count the base nodes (the default)", 0,
              [&aggregates](Option::Words) { aggregates.emplace_back(); });
  const auto of_a_path = [&](Aggregate::Kind kind, const char* help) {
    const auto add = [&aggregates, kind](const std::string& path) { aggregates.push_back({kind, path}); };
    options.each(option_of(kind), "XPATH", help, add).needs_value = true;
  };
  of_a_path(Aggregate::sum, "Add up these numbers");
  of_a_path(Aggregate::avg, "Their mean");
  of_a_path(Aggregate::min, "The least number or date");
  of_a_path(Aggregate::max, "The greatest number or date");
  of_a_path(Aggregate::median, "The middle number");
  of_a_path(Aggregate::stddev, "Their standard deviation");
  of_a_path(Aggregate::distinct, "Count the different values");
  options.add(
      "--quantile", "Q XPATH", "The number that a fraction Q of them do not exceed", 2,
      [&aggregates](Option::Words words) {
        aggregates.push_back({Aggregate::quantile, words[1], Options::parse_number("--quantile", words[0], {0, 1})});
      });
  options.add_writer([&aggregates](std::vector<std::string>& words) {
    for (const Aggregate& aggregate : aggregates) {
      words.push_back(option_of(aggregate.kind));
      if (aggregate.kind == Aggregate::quantile) words.push_back(fmt::format("{}", aggregate.fraction));
      if (aggregate.kind != Aggregate::count) words.push_back(aggregate.measure);
    }
  });
}

void declare_namespaces(Options& options, std::map<std::string, std::string>& namespaces) {
  options.each("--ns", "PREFIX=URI", "Match this prefix by its namespace", [&namespaces](const std::string& binding) {
    const std::size_t equals = binding.find('=');
    if (equals == std::string::npos || equals == 0) fail(Fault::usage, "--ns takes PREFIX=URI, not {}", quote(binding));
    namespaces[binding.substr(0, equals)] = binding.substr(equals + 1);
  });
  options.add_writer([&namespaces](std::vector<std::string>& words) {
    for (const auto& [prefix, uri] : namespaces) words.insert(words.end(), {"--ns", fmt::format("{}={}", prefix, uri)});
  });
}

void declare_where(Options& options, std::vector<std::string>& where) {
  options.list("--where", "XPATH", "Keep the base nodes for which it holds; may be repeated", where).needs_value = true;
}

/// For any kind of query.
template <class AnyQuery>
void declare_number_rule(Options& options, AnyQuery& query) {
  options.flag("--decimal-comma", "Read 37,77 as a number", query.decimal_comma);
  options.text("--thousands", "CHAR", "The mark between groups of digits, as in 1,234.5", query.thousands);
  options.flag("--skip-non-numeric", "Leave out, and count, text where a number or a time is wanted",
               query.skip_non_numeric);
}

void declare_side(Options& options, WindowQuery::Side& side, const std::string& prefix, const std::string& whose) {
  options.text(prefix + "base", "XPATH", "The records, with their filter as a predicate" + whose, side.base);
  options.text(prefix + "key", "XPATH", "A record's key" + whose, side.key);
  options.text(prefix + "time", "XPATH", "A record's time (ISO 8601, RFC 2822 or epoch seconds)" + whose, side.time);
  options.number(prefix + "ratio", "R", "The fraction of records to sample" + whose, {1e-9, 1}, side.ratio);
}

void declare_query(Options& options, Query& query) {
  declare_question(options, query);
  declare_query_defaults(options, query);
}

template <class AnyQuery>
std::string command_line_of(const AnyQuery& query, void (*declare)(Options&, AnyQuery&)) {
  AnyQuery target;
  Options options;
  declare(options, target);
  target = query;
  return options.as_command_line();
}

}  // namespace

void declare_confidence(Options& options, double& confidence) {
  options.number("--confidence", "P", "Of the intervals (default 0.95)", {0.5, 0.999999}, confidence);
}

void declare_question(Options& options, Query& query) {
  options.text("--base", "XPATH", "The nodes to count or aggregate over", query.base);
  declare_where(options, query.where);
  options
      .list("--by", "XPATH", "Group by this value; repeat for more dimensions. `XPATH as NAME` names any column",
            query.by)
      .needs_value = true;
  declare_aggregates(options, query.aggregates);
  options.list("--having", "COND", "Keep the rows for which it holds, such as 'count >= 20'", query.having)
      .needs_value = true;
  options.text("--sort", "key|COLUMN", "Order of the rows (default: the first aggregate, largest first)", query.sort);
  options.flag("--ascending", "Sort the least first", query.ascending);
  options.whole("--limit", "N", "Show only the first N rows", {0, SIZE_MAX}, query.limit);
  options.each("--from", "records|nodes", "Which sample answers (default records)", [&query](const std::string& word) {
    if (word != "records" && word != "nodes") fail(Fault::usage, "--from takes records or nodes, not {}", quote(word));
    query.from_nodes = word == "nodes";
    query.approximate = query.approximate || !query.from_nodes;
  });
  options.add_writer([&query](std::vector<std::string>& words) {
    if (query.from_nodes) words.insert(words.end(), {"--from", "nodes"});
  });
}

void declare_query_defaults(Options& options, Query& query) {
  declare_namespaces(options, query.namespaces);
  declare_confidence(options, query.confidence);
  options.flag("--approximate", "Given XML, answer from a sketch of it, with intervals", query.approximate);
  options.number("--error", "E", "Say whether this error is met; given XML, size the sample for it", {1e-9, 2},
                 query.error);
  declare_number_rule(options, query);
}

void declare_extraction(Options& options, Extraction& extraction) {
  options.text("--base", "XPATH", "One row for each of these nodes (default: the main record)", extraction.base);
  declare_where(options, extraction.where);
  options.list("--select", "XPATH", "A column, perhaps `XPATH as NAME`; repeat for more (default: every field)",
               extraction.select);
  options.whole("--limit", "N", "Stop after N rows", {0, INT64_MAX}, extraction.limit);
  options.text("--schema", "SKETCH", "Take the columns and their types from this sketch, and not from a first pass",
               extraction.schema);
  declare_namespaces(options, extraction.namespaces);
  declare_number_rule(options, extraction);
}

void declare_verbatim(Options& options, bool& verbatim) {
  options.flag("--verbatim", "CSV without the guard against formulas, and without a byte order mark", verbatim);
}

void declare_window_query(Options& options, WindowQuery& query) {
  declare_side(options, query.sides[0], "--", "");
  declare_side(options, query.sides[1], "--join-", ", in the other stream of a join");
  options.text("--join-source", "SOURCE", "The XML of the other stream, if it is not in the same", query.join_source);
  options.list("--point", "VALUE...", "Count these keys", query.points);
  options.whole("--top", "N", "Count the N heaviest keys", {1, WindowQuery::kMostTop}, query.top);
  options.flag("--self-join", "Count the pairs of records with the same key", query.self_join);
  options.text("--window", "DURATION", "Such as 90s, 10m, 1h or 7d", query.window);
  options.text("--slide", "DURATION", "Answer for a series of windows, this far apart", query.slide);
  options.text("--since", "TIME", "Count only from this time on", query.since);
  options.text("--until", "TIME", "Count only before this time", query.until);
  options.text("--lateness", "DURATION", "How far out of order records may be, on a pipe or for histograms (default 0)",
               query.lateness);
  options.text("--counters", "KIND", "panes (the default) or histograms", query.counters);
  options.number("--error", "E",
                 "As a fraction of the window's records (default 0.01); without --ratio, that is chosen too", {1e-5, 1},
                 query.error);
  options.whole("--width", "W", "Of the count-min sketch, in place of what --error asks", {2, WindowQuery::kMostWidth},
                query.width);
  declare_namespaces(options, query.namespaces);
  declare_confidence(options, query.confidence);
  declare_number_rule(options, query);
}

Query read_query(const Yaml& item, Query defaults, std::string_view callers_key) {
  Options options;
  declare_query(options, defaults);
  set_from_yaml(options, item, callers_key);
  return defaults;
}

WindowQuery read_window_query(const Yaml& item, std::string_view callers_key) {
  WindowQuery query;
  Options options;
  declare_window_query(options, query);
  set_from_yaml(options, item, callers_key);
  return query;
}

std::string as_options(const Query& query) { return command_line_of(query, declare_query); }

std::string as_options(const WindowQuery& query) { return command_line_of(query, declare_window_query); }

}  // namespace statsreduce
