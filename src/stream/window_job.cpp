#include "stream/window_job.hpp"

#include "base/fail.hpp"
#include "cluster/gather.hpp"
#include "query/answer_notes.hpp"
#include "query/exact.hpp"

namespace statsreduce {
namespace {

/// Given only an error, the first pass samples at this ratio. It counts the records, so a second can choose rightly.
constexpr double kFirstRatio = 0.05;

}  // namespace

WindowJob::WindowJob(const WindowQuery& query, std::uint64_t seed) : plan_(query, seed) {
  sides_.reserve(2);
  for (std::size_t side = 0; side < (query.is_join() ? 2U : 1U); ++side) sides_.emplace_back(plan_.query, side);
}

std::optional<Answer> WindowJob::run(Gathering& main, Transport& transport, const RunPass& pass,
                                     const std::function<void(const Answer&)>& show) {
  std::optional<Gathering> own_source;
  Gathering* joined = nullptr;
  if (!plan_.query.join_source.empty()) {
    joined = &own_source.emplace(Collection{.sources = {plan_.query.join_source}, .read = main.job.reading.scan.read},
                                 transport);
    joined->job.keep_going = main.job.keep_going;
    joined->job.progress = main.job.progress;
  }
  const bool can_reread = main.can_reread() && (joined == nullptr || joined->can_reread());
  const bool alone = transport.size() == 1 && main.roster.sites.size() == 1 && main.roster.sites[0].inputs.size() == 1;
  if (!plan_.chooses_ratio() || !can_reread)
    return run_once(main, joined, pass, alone && !main.can_reread() && plan_.slide > 0 ? show : nullptr);
  plan_.use_ratios({kFirstRatio, kFirstRatio});
  std::optional<Answer> answer = run_once(main, joined, pass, {});
  std::vector<double> needed{plan_.ratio_for(typical_records_[0]),
                             sides_.size() > 1 ? plan_.ratio_for(typical_records_[1]) : 0};
  needed = gather(transport, needed).front();
  if (std::ranges::max(needed) <= kFirstRatio) return answer;
  plan_.use_ratios({needed[0], sides_.size() > 1 ? needed[1] : 1});
  return run_once(main, joined, pass, {});
}

std::optional<Answer> WindowJob::run_once(Gathering& main, Gathering* joined, const RunPass& pass,
                                          const std::function<void(const Answer&)>& show) {
  Streams streams{WindowSketch(plan_), WindowSketch(plan_)};
  WindowAnswers answers(plan_);
  LiveWindows live{answers, streams, show};
  Answer notes;
  const std::span<const StreamPlan> sides = sides_;
  if (joined != nullptr) read(*joined, sides.last(1), pass, streams, nullptr, notes);
  if (!read(main, joined != nullptr ? sides.first(1) : sides, pass, streams, show ? &live : nullptr, notes))
    return std::nullopt;
  Answer answer = answers.finish(streams);
  answer.left_out = notes.left_out;
  answer.skipped = notes.skipped;
  answer.notes.insert(answer.notes.end(), notes.notes.begin(), notes.notes.end());
  typical_records_ = {answers.typical_records(0), answers.typical_records(1)};
  return answer;
}

/// Returns whether this rank has the result.
bool WindowJob::read(Gathering& source, std::span<const StreamPlan> sides, const RunPass& pass, Streams& streams,
                     LiveWindows* live, Answer& notes) {
  SiteReading& reading = source.job.reading;
  const UnitRule usual = reading.rule;
  const bool contained = std::ranges::all_of(sides, &StreamPlan::is_self_contained);
  if (contained && reading.rule.record.empty() && (sides.size() == 1 || live != nullptr)) {
    // Each base node is then a unit, and needs nothing of its containers. So on a pipe, none waits for a later one.
    reading.rule.record = sides[0].unfiltered.steps.back().name;
    reading.rule.leading = 0;
  }
  std::vector<const QueryPlan*> plans;
  for (const StreamPlan& side : sides) plans.push_back(&side.query);
  const auto run_widened = [&](Gathering& widened, MakeReader make_reader) {
    // With units of any size, only the end can tell whether this can be answered.
    if (std::ranges::count(reading.rule.wide_names, "*") > 0) live = nullptr;
    reading.live = live != nullptr;
    return pass(widened, std::move(make_reader));
  };
  std::optional<Partial> result =
      pass_over_units(source, plans, run_widened, [&](const SiteReading& site, const SketchData& leaves) {
        return make_window_reader(site, leaves, plan_, sides, live);
      });
  reading.rule = usual;
  if (!result) return false;
  const PathIndex paths(result->sketch.summary);
  for (const StreamPlan& side : sides) {
    records[side.side] = 0;
    const Reach reach = reach_of_pass(side.query, result->sketch, paths);
    for (const Place& place : reach.base.places) records[side.side] += paths[place.path].node->count;
    auto& findings = dynamic_cast<WindowFindings&>(*result->findings);
    streams[side.side].merge(std::move(findings.streams[side.side]));
    note_conversions({&findings.conversions[side.side], 1}, reach, true, notes);
    note_pitfalls(side.query, result->sketch, reach, true, notes);
  }
  notes.left_out.insert(notes.left_out.end(), result->sketch.left_out.begin(), result->sketch.left_out.end());
  return true;
}

}  // namespace statsreduce
