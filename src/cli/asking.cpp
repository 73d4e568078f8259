#include "cli/asking.hpp"

#include "base/fail.hpp"
#include "cluster/gather.hpp"
#include "query/answer.hpp"
#include "query/exact.hpp"
#include "query/query_file.hpp"

namespace statsreduce {
namespace {

constexpr int kMostScans = 3;
/// `--error` never asks for more memory than this on its own.
constexpr std::uint64_t kLargestAutomaticSize = std::uint64_t{1} << 30;

}  // namespace

void Asking::declare(Options& options, bool inline_query) {
  options.text("--queries", "FILE", "A YAML list of named queries, whose keys are the options of `query`", file);
  if (inline_query) {
    options.text("--base", "XPATH", "The nodes to count or aggregate over", query.base);
    options.list("--by", "XPATH", "Group by this value; repeat for more dimensions", query.by);
    options.add("--count", "", "Count the base nodes (the default)", 0,
                [this](Option::Words) { query.aggregates.emplace_back(); });
    for (const auto& [kind, help] : {std::pair(Aggregate::sum, "Add up these numbers"),
                                     {Aggregate::avg, "Their mean"},
                                     {Aggregate::min, "The least number or date"},
                                     {Aggregate::max, "The greatest number or date"},
                                     {Aggregate::median, "The middle number"},
                                     {Aggregate::distinct, "Count the different values"}}) {
      options.each(fmt::format("--{}", kAggregateNames[kind]), "XPATH", help,
                   [this, which = kind](const std::string& path) {
                     query.aggregates.push_back({which, path});
                   });
    }
    options.add("--quantile", "Q XPATH", "The number that a fraction Q of them do not exceed", 2,
                [this](Option::Words words) {
                  const Reading fraction = read_value(words[0]);
                  query.aggregates.push_back(
                      {Aggregate::quantile, words[1], fraction.kind == ValueKind::number ? fraction.number : -1});
                });
    options.text("--sort", "key|AGGREGATE", "Order of the rows (default: the first aggregate, largest first)",
                 query.sort);
    options.whole("--limit", "N", "Show only the first N rows", 0, SIZE_MAX,
                  [this](std::uint64_t rows) { query.limit = rows; });
    options.each("--from", "records|nodes", "Which sample answers (default records)", [this](const std::string& word) {
      if (word != "records" && word != "nodes")
        fail(Fault::usage, "--from takes records or nodes, not {}", quote(word));
      query.from_nodes = word == "nodes";
    });
  }
  options.each("--ns", "PREFIX=URI", "Match this prefix by its namespace",
               [this](const std::string& word) { bind_namespace(query.namespaces, word); });
  declare_confidence(options, query.confidence);
  options.number("--error", "E", "Say whether this error is met; given XML, size the sample for it", 1e-9, 2,
                 [this](double e) { query.error = e; });
  declare_number_rule(options, query.decimal_comma, query.thousands, query.skip_non_numeric);
}

void Asking::add(const std::string& name, const Query& asked) {
  plans_.emplace_back(asked);
  outcomes.push_back({.name = name, .command = as_options(asked), .limited = asked.limit.has_value()});
}

void Asking::parse(const std::function<bool(const std::string&, const Yaml&)>& is_other) {
  if (file.empty()) return add("", query);
  if (!query.base.empty() || !query.by.empty() || !query.aggregates.empty())
    fail(Fault::usage, "give either --queries, or --base with its --by and aggregates");
  for (const auto& [name, item] : read_named_items(file)) {
    if (is_other && is_other(name, item)) continue;
    const Query asked = read_query(item, query);
    try {
      add(name, asked);
    } catch (const Error& error) {
      item.refuse(fmt::format("query {}: {}", quote(name), error.what()));
    }
  }
}

void Asking::answer_each(const std::function<Answer(std::size_t)>& answer) {
  for (std::size_t i = 0; i < plans_.size(); ++i) {
    try {
      outcomes[i].answer = answer(i);
      outcomes[i].error.reset();
    } catch (const Error& error) {
      outcomes[i].error = error;
    }
  }
}

void Asking::answer_from(const SketchData& sketch) {
  answer_each([&](std::size_t i) { return answer_query(plans_[i], sketch); });
}

std::optional<SketchData> Asking::answer_from_sketch(Sources& sources, Transport& transport, const Console& console) {
  Gathering& gathering = sources.gathering();
  const bool may_grow = gathering.stored_paths().empty() && gathering.can_reread() &&
                        std::ranges::any_of(plans_, [](const QueryPlan& plan) { return plan.query.error.has_value(); });
  for (int scans = 1;; ++scans) {
    std::optional<SketchData> sketch = sources.sketch();
    if (sketch) answer_from(*sketch);
    std::uint64_t needed = 0;
    for (const Outcome& outcome : outcomes)
      needed = std::max(needed, std::min(outcome.answer.size_needed.value_or(0), kLargestAutomaticSize));
    std::uint64_t& size = gathering.job.reading.sketch.size;
    if (!may_grow || scans == kMostScans || (needed = gather(transport, needed).front()) <= size) {
      if (sketch) sources.store(*sketch);
      return sketch;
    }
    size = needed;
    if (sketch) console.note(fmt::format("Reading again with --size {}, to meet --error.", size_option(size)));
  }
}

void Asking::answer_exactly(Sources& sources) {
  if (std::optional<Partial> pass = exact_pass(sources.gathering(), plans_, sources.in_place_of_sketch()))
    answer_each([&](std::size_t i) { return exact_answer(plans_[i], i, *pass); });
}

int Asking::report_failures() const {
  int status = 0;
  for (const Outcome& outcome : outcomes) {
    if (!outcome.error) continue;
    Console::warn(outcome.name.empty() ? outcome.error->what()
                                       : fmt::format("query {}: {}", quote(outcome.name), outcome.error->what()));
    if (status == 0) status = static_cast<int>(outcome.error->fault());
  }
  return status;
}

}  // namespace statsreduce
