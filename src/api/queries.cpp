// How a collection answers queries: exactly, or from a sketch.
#include "api/open_collection.hpp"
#include "api/outcomes.hpp"
#include "base/fail.hpp"
#include "cluster/gather.hpp"
#include "query/answer/exact.hpp"

namespace statsreduce {
namespace {

std::vector<Outcome> in_one_pass(OpenCollection& open, std::span<const NamedQuery> queries, std::uint64_t most_kept) {
  std::vector<QueryPlan> plans;
  Job job = open.job;
  agree(open.transport(), [&] {
    for (const auto& [name, query] : queries) {
      if (query.from_nodes || query.approximate) {
        fail(Fault::usage, "{} answers from a sample, and --exact keeps none; choose one",
             query.from_nodes ? "--from nodes" : "--approximate");
      }
      job.settings.rule = open.widened(job.settings.rule, plans.emplace_back(query));
    }
    if (plans.empty()) fail(Fault::usage, "there is no query to answer");
    open.refuse_stored_sketches();
  });
  const Outline parents = open.outline_parents();
  std::optional<ExactResult> result = open.run(exact_pass(plans, parents, most_kept), job);
  if (!result) return {};
  return outcomes_of(queries,
                     [&](std::size_t i) { return exact_answer(plans[i], i, *result, job.settings.rule.record); });
}

Answer only_answer(std::vector<Outcome> outcomes) {
  if (outcomes.empty()) return {};
  if (const std::optional<Error>& error = outcomes[0].error) throw Error(*error);
  return std::move(outcomes[0].answer);
}

/// The option that asks for a sketch, if any does.
std::optional<std::string_view> option_of_sketch(const CollectionOptions& options, const Query& query) {
  const SketchChoices& chosen = options.sketch;
  const std::initializer_list<std::pair<bool, std::string_view>> given{
      {query.approximate, "--approximate"}, {query.from_nodes, "--from"},
      {query.error.has_value(), "--error"}, {chosen.size.has_value(), "--size"},
      {chosen.seed.has_value(), "--seed"},  {chosen.nodes.has_value(), "--nodes"},
      {chosen.depth.has_value(), "-k"},     {chosen.record.has_value(), "--record"},
      {chosen.drop.has_value(), "--drop"},  {!options.checkpoint.empty(), "--checkpoint"}};
  for (const auto& [is_given, name] : given) {
    if (is_given) return name;
  }
  return std::nullopt;
}

/// Why a query is answered from a sketch.
struct Reason {
  std::string text;  ///< Empty if it goes without saying.
  bool is_choice = false;
};

std::optional<Reason> reason_before_reading(const OpenCollection& open, const Query& query) {
  if (!open.has_xml()) return Reason{};
  if (const std::optional<std::string_view> option = option_of_sketch(open.options, query))
    return Reason{query.approximate ? "" : fmt::format("{} is an option of the sample", *option), true};
  if (open.has_stored_sketches()) return Reason{"a source is a stored sketch"};
  if (!open.can_reread()) return Reason{"a pipe can be read only once. With --exact, that one pass is exact"};
  return std::nullopt;
}

/// For those that only a very large sketch would answer within their `--error`.
void read_exactly_where_cheaper(OpenCollection& open, std::span<const NamedQuery> queries,
                                std::vector<Outcome>& answered) {
  const auto wants_an_error = [](const NamedQuery& named) { return named.query.error.has_value(); };
  if (open.has_stored_sketches() || !open.can_reread() || std::ranges::none_of(queries, wants_an_error)) return;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < answered.size(); ++i) {
    if (answered[i].answer.exact_is_cheaper) places.push_back(i);
  }
  places = gather(open.transport(), places).front();
  if (places.empty()) return;
  open.note("Reading exactly, which is cheaper than a sketch that meets --error.");
  std::vector<NamedQuery> again;
  for (const std::size_t place : places) {
    Query& query = again.emplace_back(queries[place]).query;
    query.approximate = query.from_nodes = false;
  }
  std::vector<Outcome> exact = in_one_pass(open, again, open.options.most_exact_values);
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const std::optional<Error>& error = exact[i].error;
    if (error && error->fault() == Fault::unanswerable) continue;
    exact[i].answer.error_wanted = again[i].query.error;
    exact[i].answer.error_reached = 0;
    answered[places[i]] = std::move(exact[i]);
  }
}

}  // namespace

std::vector<Outcome> Collection::query_each_exactly(std::span<const NamedQuery> queries) {
  return in_one_pass(*open_, queries, UINT64_MAX);
}

Answer Collection::query_exactly(const Query& query) {
  return only_answer(query_each_exactly(std::array{NamedQuery{"", query}}));
}

Answer Collection::query(const Query& query) { return only_answer(query_each(std::array{NamedQuery{"", query}})); }

std::vector<Outcome> Collection::query_each(std::span<const NamedQuery> queries) {
  agree(open_->transport(), [&] {
    for (const NamedQuery& named : queries) check(named.query);
  });
  std::vector<std::optional<Reason>> reasons;
  for (const NamedQuery& named : queries) reasons.push_back(reason_before_reading(*open_, named.query));
  const auto those_with_reason = [&](bool wanted) {
    std::pair<std::vector<std::size_t>, std::vector<NamedQuery>> chosen;
    for (std::size_t i = 0; i < queries.size(); ++i) {
      if (reasons[i].has_value() != wanted) continue;
      chosen.first.push_back(i);
      chosen.second.push_back(queries[i]);
    }
    return chosen;
  };

  const bool has_results = open_->transport().rank() == 0;
  std::vector<Outcome> outcomes(has_results ? queries.size() : 0);
  if (const auto [places, exact] = those_with_reason(false); !exact.empty()) {
    std::vector<Outcome> answered = in_one_pass(*open_, exact, open_->options.most_exact_values);
    std::map<std::size_t, std::string> refusals;
    for (std::size_t i = 0; i < answered.size(); ++i) {
      const std::optional<Error>& error = answered[i].error;
      if (error && error->fault() == Fault::unanswerable && !QueryPlan(exact[i].query).reads_places()) {
        const std::string_view message = error->what();
        refusals[places[i]] = message.substr(0, message.find(". "));
      }
      outcomes[places[i]] = std::move(answered[i]);
    }
    refusals = gather(open_->transport(), refusals).front();
    for (const auto& [place, why] : refusals) reasons[place] = Reason{why};
  }

  const auto [places, estimated] = those_with_reason(true);
  if (estimated.empty()) return outcomes;
  std::vector<Outcome> answered;
  if (const Sketch sketch = sketch_for(estimated); has_results) answered = sketch.query_each(estimated);
  read_exactly_where_cheaper(*open_, estimated, answered);
  std::set<std::string> said;
  for (std::size_t i = 0; i < answered.size(); ++i) {
    Outcome& outcome = outcomes[places[i]];
    // If the sketch cannot answer either, its advice would lead back to the pass that has just refused.
    if (const std::optional<Error>& error = answered[i].error;
        outcome.error && error && error->fault() == Fault::unanswerable)
      continue;
    outcome = std::move(answered[i]);
    const Reason reason = reasons[places[i]].value_or(Reason{});
    if (reason.text.empty() || outcome.error || outcome.answer.error_reached == 0.0) continue;
    const std::string note = fmt::format("From a sketch, because {}.", reason.text);
    if (!outcome.answer.exact && !reason.is_choice) {
      outcome.answer.notes.push_back(note);
    } else if (said.insert(note).second) {
      open_->note(note);
    }
  }
  return outcomes;
}

}  // namespace statsreduce
