#include "api/window_job.hpp"

#include "base/fail.hpp"
#include "cluster/gather.hpp"
#include "query/answer/exact.hpp"
#include "query/estimate/answer_notes.hpp"

namespace statsreduce {
namespace {

/// Given only an error, the first pass samples at this ratio. It counts the records, so a second can choose rightly.
constexpr double kFirstRatio = 0.05;

}  // namespace

WindowJob::WindowJob(const WindowQuery& query, std::uint64_t seed) : plan_(query, seed) {
  sides_.reserve(2);
  for (std::size_t side = 0; side < (query.is_join() ? 2U : 1U); ++side) sides_.emplace_back(plan_.query, side);
}

void check(const WindowQuery& query) { std::ignore = WindowJob(query, 0); }

std::optional<Answer> WindowJob::run(OpenCollection& main, const std::function<void(const Answer&)>& show) {
  Transport& transport = main.transport();
  std::optional<OpenCollection> own_source;
  if (!plan_.query.join_source.empty()) {
    const CollectionOptions& like = main.options;
    own_source.emplace(std::vector<Source>{plan_.query.join_source}, CollectionOptions{.read = like.read,
                                                                                       .keep_going = like.keep_going,
                                                                                       .progress = like.progress,
                                                                                       .listener = like.listener,
                                                                                       .transport = like.transport});
  }
  OpenCollection* const joined = own_source ? &*own_source : nullptr;
  const bool can_reread = main.can_reread() && (joined == nullptr || joined->can_reread());
  const bool alone = transport.size() == 1 && main.roster.sites.size() == 1 && main.roster.sites[0].inputs.size() == 1;
  if (!plan_.chooses_ratio() || !can_reread)
    return run_once(main, joined, alone && !main.can_reread() && plan_.slide > 0 ? show : nullptr);
  plan_.use_ratios({kFirstRatio, kFirstRatio});
  std::optional<Answer> answer = run_once(main, joined, {});
  std::vector<double> needed{plan_.ratio_for(typical_records_[0]),
                             sides_.size() > 1 ? plan_.ratio_for(typical_records_[1]) : 0};
  needed = gather(transport, needed).front();
  if (std::ranges::max(needed) <= kFirstRatio) return answer;
  plan_.use_ratios({needed[0], sides_.size() > 1 ? needed[1] : 1});
  return run_once(main, joined, {});
}

std::optional<Answer> WindowJob::run_once(OpenCollection& main, OpenCollection* joined,
                                          const std::function<void(const Answer&)>& show) {
  Streams streams{WindowSketch(plan_), WindowSketch(plan_)};
  WindowAnswers answers(plan_);
  LiveWindows live{answers, streams, show};
  Answer notes;
  const std::span<const StreamPlan> sides = sides_;
  if (joined != nullptr) read(*joined, sides.last(1), streams, nullptr, notes);
  if (!read(main, joined != nullptr ? sides.first(1) : sides, streams, show ? &live : nullptr, notes))
    return std::nullopt;
  Answer answer = answers.finish(streams);
  answer.left_out = notes.left_out;
  answer.skipped = notes.skipped;
  answer.notes.insert(answer.notes.end(), notes.notes.begin(), notes.notes.end());
  typical_records_ = {answers.typical_records(0), answers.typical_records(1)};
  return answer;
}

/// Returns whether this rank has the result.
bool WindowJob::read(OpenCollection& source, std::span<const StreamPlan> sides, Streams& streams, LiveWindows* live,
                     Answer& notes) {
  source.refuse_stored_sketches();
  Job job = source.job;
  UnitRule& rule = job.settings.rule;
  const bool contained = std::ranges::all_of(sides, &StreamPlan::is_self_contained);
  if (contained && rule.record.empty() && live != nullptr) {
    // Each base node is then a unit, and needs nothing of its containers. So none waits for a later one.
    rule.record = sides[0].unfiltered.steps.back().name;
    rule.leading = 0;
  }
  for (const StreamPlan& side : sides) rule = source.widened(rule, side.query);
  // With units of any size, only the end can tell whether this can be answered.
  if (rule.all_are_wide) live = nullptr;
  job.settings.live = live != nullptr;
  const Outline parents = source.outline_parents();
  std::optional<WindowResult> result = source.run(window_pass(plan_, sides, parents, live), job);
  if (!result) return false;
  const PathIndex paths(result->summary);
  for (const StreamPlan& side : sides) {
    records[side.side] = 0;
    const Reach reach = reach_of_pass(side.query, *result, paths, source.sketch_options.record);
    for (const Place& place : reach.base.places) records[side.side] += paths[place.path].node->count;
    WindowFindings& findings = result->findings;
    streams[side.side].merge(std::move(findings.streams[side.side]));
    note_conversions({&findings.conversions[side.side], 1}, reach, true, notes);
    note_pitfalls(reach, true, notes);
  }
  notes.left_out.insert(notes.left_out.end(), result->left_out.begin(), result->left_out.end());
  return true;
}

}  // namespace statsreduce
