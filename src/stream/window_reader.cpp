#include "stream/window_reader.hpp"

#include "base/fail.hpp"
#include "base/time.hpp"
#include "outline/xml_pass.hpp"
#include "query/groups/groups.hpp"
#include "sketch/model/record_sample.hpp"
#include "stream/time_finder.hpp"
#include "tree/evaluator.hpp"
#include "tree/streamed_units.hpp"

namespace statsreduce {
namespace {

class WindowReader final : public UnitConsumer {
 public:
  WindowReader(UnitReader& reader, const WindowPlan& plan, std::span<const StreamPlan> sides, const Outline& parents,
               LiveWindows* live)
      : reader_(reader),
        units_(reader, parents,
               Tree::texts_for(std::ranges::any_of(sides, &QueryPlan::reads_text_nodes, &StreamPlan::query))),
        plan_(plan),
        sides_(sides),
        live_(live),
        findings_{{WindowSketch(plan), WindowSketch(plan)}},
        streams_(live != nullptr ? live->streams : findings_.streams),
        evaluator_(units_.tree(), sides[0].query.number_rule()) {
    if (sides.size() == 1 && parents.inclusions.empty())
      finder_ = TimeFinder::of(sides[0], reader.settings().rule.record, plan.is_quadratic());
    if (finder_) reader.observe_fields(*finder_);
  }

  WindowResult finish(Outline&& outline) { return {std::move(outline), std::move(findings_)}; }

 private:
  void on_shard_begin(std::uint64_t /*offset*/) override { run_latest_ = {kNever, kNever}; }

  void on_shard_end() override {
    for (const StreamPlan& side : sides_) streams_[side.side].end_run();
  }

  /// Each side has its own keys, or the two samples of a join would not be independent.
  [[nodiscard]] double draw(const StreamPlan& side, const Unit& unit, NodeId index) const {
    return to_unit_interval(combine(unit_bits(plan_.seed + side.side, reader_.shard_id(), unit.offset),
                                    2 * std::uint64_t{index} + side.side)) /
           plan_.ratios[side.side];
  }

  void on_unit(const Unit& unit) override {
    if (unit.kind == UnitKind::text) return;
    if (finder_ && finder_->is_usable()) {
      if (!TimeFinder::is_base(unit)) return;
      // Of a record that the sample discards, only the time is read, straight from the scanner's tape.
      const std::optional<Time> time =
          draw(sides_[0], unit, 0) < 1 ? std::nullopt : finder_->time_of(reader_.scanner(), unit);
      if (time && unit.kind == UnitKind::record) {
        note(sides_[0], *time, unit);
        return;
      }
    }
    const UnitNodes own = units_.place(unit);
    for (const StreamPlan& side : sides_) read_records(side, unit, own);
  }

  void read_records(const StreamPlan& side, const Unit& unit, const UnitNodes& own) {
    evaluator_.converter.log = nullptr;  // the filter goes the same way again
    const auto records = evaluator_.nodes(side.unfiltered, {}, &own);
    evaluator_.converter.log = &findings_.conversions[side.side];
    std::optional<Evaluator::Results<NodeId>> passing;
    std::size_t next_passing = 0;
    const auto passes_filter = [&](NodeId record) {
      if (side.query.base.steps.empty() || side.query.base.steps.back().predicates.empty()) return true;
      if (!passing) passing.emplace(evaluator_.nodes(side.query.base, {}, &own));
      while (next_passing < passing->size() && (*passing)[next_passing] < record) ++next_passing;
      return next_passing < passing->size() && (*passing)[next_passing] == record;
    };
    for (std::size_t i = 0; i < records.size(); ++i) {
      const NodeId record = records[i];
      if (!own.has(record)) continue;
      evaluator_.forget_texts();
      std::string_view written;
      std::size_t times = 0;
      if (const auto found = evaluator_.texts(side.time(), {record}, Wanted::seconds); !found.empty()) {
        times = found.size();
        written = found[0];
      }
      const std::optional<Time> time = times == 1 ? to_time(written, side.time().type == Type::numbers) : std::nullopt;
      // Sampled or not, so that no refusal depends on the seed.
      const bool passes = passes_filter(record);
      if (passes && !time) refuse_time(side, unit, times, written);
      if (passes) read_keys(side, record, unit);
      if (time) count(side, *time, unit, passes ? draw(side, unit, record - own.begin) : 1);
    }
  }

  /// Counts a record and, if `drawn` is below 1, its `keys_`.
  void count(const StreamPlan& side, Time time, const Unit& unit, double drawn) {
    if (!note(side, time, unit) || drawn >= 1) return;
    for (const std::string_view key : keys_) streams_[side.side].add(time, key, drawn);
  }

  void read_keys(const StreamPlan& side, NodeId record, const Unit& unit) {
    keys_.clear();
    const auto found = evaluator_.texts(side.key(), {record});
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (const std::string_view key = trim(found[i]); !key.empty() && std::ranges::find(keys_, key) == keys_.end())
        keys_.push_back(key);
    }
    if (keys_.size() > 1 && plan_.is_quadratic()) {
      fail(Fault::usage,
           "{}: {} gives {} keys, and a join needs one for each record. Write ({})[1], or make the repeating element "
           "the base",
           place_of(unit), side.key().source, keys_.size(), side.key().source);
    }
  }

  /// Returns whether an answer can need the record.
  bool note(const StreamPlan& side, Time time, const Unit& unit) {
    WindowSketch& stream = streams_[side.side];
    Time& latest = run_latest_[side.side];
    if (plan_.histograms && time < latest - plan_.lateness)
      refuse_late(unit, time, latest, "histograms need records in time order");
    if (live_ != nullptr && time < live_closed_)
      refuse_late(unit, time, std::max(run_latest_[0], run_latest_[1]), "its window has been answered");
    latest = std::max(latest, time);
    if (plan_.histograms) stream.advance_to(latest - plan_.lateness);
    if (live_ != nullptr && floor_to(time - plan_.lateness, plan_.slide) > live_closed_) {
      live_closed_ = floor_to(time - plan_.lateness, plan_.slide);
      for (const StreamPlan& each : sides_) streams_[each.side].advance_to(live_closed_);
      live_->show(live_->answers.close_windows(
          streams_, std::min(live_closed_, floor_to(plan_.until.value_or(-kNever) - 1, plan_.slide) + plan_.slide)));
    }
    return stream.note(time);
  }

  [[nodiscard]] std::string place_of(const Unit& unit) const {
    return fmt::format("{}:{}", reader_.shard().name, reader_.scanner().line_of(unit.offset));
  }

  [[noreturn]] void refuse_time(const StreamPlan& side, const Unit& unit, std::size_t times,
                                std::string_view written) const {
    const std::string& path = side.time().source;
    if (times > 1)
      fail(Fault::usage, "{}: {} gives {} times for one record. Write ({})[1], or choose another base", place_of(unit),
           path, times, path);
    if (written.empty())
      fail(times == 0 ? Fault::usage : Fault::input,
           "{}: a record has no time in {}. Check the path, or add [{} != ''] to the base to leave such records out",
           place_of(unit), path, path);
    fail(Fault::input,
         "{0}: cannot read the time {1} in {2}; it must be ISO 8601, RFC 2822 or seconds since the epoch. Write "
         "parse-date({2}, FORMAT) for another form, or number({2}) for seconds that look like a date",
         place_of(unit), quote(written), path);
  }

  [[noreturn]] void refuse_late(const Unit& unit, Time time, Time latest, std::string_view why) const {
    const auto seconds = [](Time ticks) { return static_cast<double>(ticks) / kTicksPerSecond; };
    fail(Fault::input,
         "{}: a record of {} comes too late, after one of {}: {}. Allow for that with --lateness {}s or more, or use "
         "panes on a file",
         place_of(unit), format_time(seconds(time)), format_time(seconds(latest)), why,
         std::ceil(seconds(latest - time)));
  }

  const UnitReader& reader_;
  StreamedUnits units_;
  const WindowPlan& plan_;
  std::span<const StreamPlan> sides_;
  LiveWindows* live_;
  WindowFindings findings_;
  Streams& streams_;
  Evaluator evaluator_;
  std::optional<TimeFinder> finder_;
  std::array<Time, 2> run_latest_{};
  Time live_closed_ = kNever;
  std::vector<std::string_view> keys_;
};

}  // namespace

StreamPlan::StreamPlan(const WindowQuery& window_query, std::size_t which)
    : side(which),
      query({.base = window_query.sides[which].base,
             .by = {window_query.sides[which].key, window_query.sides[which].time},
             .namespaces = window_query.namespaces,
             .decimal_comma = window_query.decimal_comma,
             .skip_non_numeric = window_query.skip_non_numeric,
             .thousands = window_query.thousands}),
      unfiltered(query.base) {
  query.common_steps.clear();
  if (unfiltered.operation == Operation::path && !unfiltered.steps.empty()) unfiltered.steps.back().predicates.clear();
}

bool StreamPlan::is_self_contained() const {
  const auto by_name = [](const PathStep& step) {
    return (step.axis == Axis::child || step.axis == Axis::descendant) && step.predicates.empty() && !step.positional &&
           !step.uri;
  };
  const auto leaves_it = [&](const Expression& part) {
    return &part != &query.base && (part.absolute || !std::ranges::all_of(part.steps, is_downward, &PathStep::axis));
  };
  return unfiltered.operation == Operation::path && unfiltered.arguments.empty() && !unfiltered.steps.empty() &&
         unfiltered.steps.back().test == PathStep::named && std::ranges::all_of(unfiltered.steps, by_name) &&
         !query.contains(leaves_it);
}

void WindowFindings::merge(WindowFindings&& other) {
  for (const std::size_t side : {0U, 1U}) streams[side].merge(std::move(other.streams[side]));
  merge_logs(conversions, other.conversions);
}

PassOf<WindowResult> window_pass(const WindowPlan& plan, std::span<const StreamPlan> sides, const Outline& parents,
                                 LiveWindows* live) {
  return xml_pass<WindowReader>(std::cref(plan), sides, std::cref(parents), live);
}

}  // namespace statsreduce
