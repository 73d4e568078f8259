#include "statsreduce/collection.hpp"

#include "api/open_collection.hpp"
#include "api/overwriting.hpp"
#include "api/window_job.hpp"
#include "base/fail.hpp"
#include "cluster/gather.hpp"
#include "cluster/work_plan.hpp"
#include "statsreduce/statsreduce.hpp"
#include "structure/stats.hpp"
#include "validate/validator.hpp"

namespace statsreduce {
namespace {

constexpr int kMostScans = 3;
constexpr std::uint32_t kDefaultPositions = 200'000;  // a position costs far less than a node

std::uint64_t size_needed(const Sketch& sketch, std::span<const NamedQuery> queries) {
  std::uint64_t needed = 0;
  for (const Outcome& outcome : sketch.query_each(queries))
    needed = std::max(needed, outcome.answer.size_needed.value_or(0));
  return needed;
}

}  // namespace

Collection::Collection(std::vector<Source> sources, CollectionOptions options)
    : open_(std::make_unique<OpenCollection>(std::move(sources), std::move(options))) {}
Collection::Collection(Collection&& other) noexcept = default;
Collection& Collection::operator=(Collection&& other) noexcept = default;
Collection::~Collection() = default;

Sketch Collection::sketch() { return sketch_for({}); }

Sketch Collection::sketch_for(std::span<const NamedQuery> queries) {
  const auto wants_an_error = [](const NamedQuery& named) { return named.query.error.has_value(); };
  const bool may_grow = !has_stored_sketches() && open_->can_reread() && std::ranges::any_of(queries, wants_an_error);
  std::uint64_t size = open_->sketch_options.size;
  for (int scans = 1;; ++scans) {
    std::optional<SketchData> data = open_->sketch(size);
    const bool is_ours = data.has_value();
    if (is_ours) data->threads = threads();
    Sketch sketch(std::move(data).value_or(SketchData()));
    if (!may_grow || scans == kMostScans) return sketch;
    const std::uint64_t needed = gather(open_->transport(), is_ours ? size_needed(sketch, queries) : 0).front();
    if (needed <= size) return sketch;
    size = needed;
    open_->note(fmt::format("Reading again with --size {}, to meet --error.", size_option(size)));
  }
}

Verdict Collection::validate_exactly() {
  open_->refuse_stored_sketches();
  const Outline parents = open_->outline_parents();
  std::optional<Outlined<Faults>> result = open_->run(validation_pass(parents), open_->job);
  return result ? verdict_of(std::move(*result)) : Verdict();
}

Ustat Collection::word_stats(const StatsOptions& options) {
  agree(open_->transport(), [&] {
    check_for_words(options);
    if (open_->options.keep_going || !options.root.empty())
      fail(Fault::usage, "--keep-going and --root are for XML, and not for --words");
  });
  Job job = open_->job;
  job.linear = true;
  job.policy.least_piece = PassPolicy::kNoCuts;
  const std::uint32_t positions =
      options.exact ? StatsOptions::kMostExact : open_->options.sketch.nodes.value_or(kDefaultPositions);
  const auto result = open_->run(word_pass(options.radius, positions, open_->sketch_options.seed), job);
  return result ? word_stats_of(*result, options) : Ustat();
}

Answer Collection::windows(const WindowQuery& query, const std::function<void(const Answer&)>& on_closed) {
  agree(open_->transport(), [&] { check(query); });
  return WindowJob(query, open_->sketch_options.seed).run(*open_, on_closed).value_or(Answer());
}

std::vector<Outcome> Collection::windows_each(std::span<const NamedWindowQuery> queries) {
  std::vector<Outcome> outcomes;
  for (const auto& [name, query] : queries) {
    Outcome& outcome = outcomes.emplace_back(Outcome{name, as_options(query)});
    try {
      outcome.answer = windows(query);
    } catch (const AgreedError& error) {
      outcome.error = error;
    } catch (const Error& error) {
      if (open_->transport().size() > 1) throw;  // the other ranks may be waiting for this one
      outcome.error = error;
    }
  }
  return outcomes;
}

bool Collection::has_stored_sketches() const { return open_->has_stored_sketches(); }

unsigned Collection::threads() const { return open_->roster.ranks.front().threads; }

std::string Collection::work_plan() const { return describe_plan(open_->job, open_->roster); }

void Collection::check_output(const std::string& path, OutputKind kind) const {
  refuse_overwriting(path, kind, open_->roster);
}

Answer query_exactly(const std::vector<std::string>& sources, const Query& query, const ReadOptions& read) {
  check(query);
  return Collection({sources.begin(), sources.end()}, {.read = read}).query_exactly(query);
}

}  // namespace statsreduce
