#include "stream/window_reader.hpp"

#include "base/fail.hpp"
#include "base/time.hpp"
#include "base/wire.hpp"
#include "query/groups.hpp"
#include "query/streamed_units.hpp"
#include "stream/time_finder.hpp"

namespace statsreduce {
namespace {

class WindowReader final : public StreamedUnits {
 public:
  WindowReader(const SiteReading& reading, const SketchData& leaves, const WindowPlan& plan,
               std::span<const StreamPlan> sides, LiveWindows* live)
      : StreamedUnits(reading, leaves,
                      Tree::texts_for(std::ranges::any_of(sides, &QueryPlan::reads_text_nodes, &StreamPlan::query))),
        plan_(plan),
        sides_(sides),
        live_(live),
        findings_(std::make_unique<WindowFindings>(plan)),
        streams_(live != nullptr ? live->streams : findings_->streams),
        evaluator_(tree(), sides[0].query.number_rule()) {
    if (sides.size() == 1 && leaves.leaves.empty())
      finder_ = TimeFinder::of(sides[0], reading.rule.record, plan.is_quadratic());
  }

 private:
  void prepare(Step& step) override {
    if (finder_ && !finder_->prepare(step)) finder_.reset();
  }

  void on_start(std::uint64_t /*offset*/) override { run_latest_ = {kNever, kNever}; }

  void on_finish() override {
    for (const StreamPlan& side : sides_) streams_[side.side].end_run();
  }

  std::unique_ptr<Findings> take_findings() override { return std::move(findings_); }

  /// Each side has its own keys, or the two samples of a join would not be independent.
  [[nodiscard]] double draw(const StreamPlan& side, const Unit& unit, NodeId index) const {
    return to_unit_interval(
               combine(unit_bits(plan_.seed + side.side, shard_, unit.offset), 2 * std::uint64_t{index} + side.side)) /
           plan_.ratios[side.side];
  }

  void consume(const Unit& unit) override {
    if (unit.kind == UnitKind::text) return;
    if (finder_) {
      if (!TimeFinder::is_base(unit)) return;
      // Of a record that the sample drops, only the time is read, straight from the scanner's tape.
      const std::optional<Time> time = draw(sides_[0], unit, 0) < 1 ? std::nullopt : finder_->time_of(scanner_, unit);
      if (time && unit.kind == UnitKind::record) return void(note(sides_[0], *time, unit));
    }
    const Owned owned = place(unit);
    for (const StreamPlan& side : sides_) read_records(side, unit, owned);
  }

  void read_records(const StreamPlan& side, const Unit& unit, const Owned& owned) {
    evaluator_.converter.log = nullptr;  // the filter goes the same way again
    const auto records = evaluator_.nodes(side.unfiltered, {}, &owned);
    evaluator_.converter.log = &findings_->conversions[side.side];
    std::optional<Evaluator::Results<NodeId>> passing;
    std::size_t next_passing = 0;
    const auto passes_filter = [&](NodeId record) {
      if (side.query.base.steps.empty() || side.query.base.steps.back().predicates.empty()) return true;
      if (!passing) passing.emplace(evaluator_.nodes(side.query.base, {}, &owned));
      while (next_passing < passing->size() && (*passing)[next_passing] < record) ++next_passing;
      return next_passing < passing->size() && (*passing)[next_passing] == record;
    };
    for (std::size_t i = 0; i < records.size(); ++i) {
      const NodeId record = records[i];
      if (!owned.has(record)) continue;
      evaluator_.forget_texts();
      std::string_view written;
      std::size_t times = 0;
      if (const auto found = evaluator_.texts(side.time(), {record}, Wanted::seconds); (times = found.size()) > 0)
        written = found[0];
      const std::optional<Time> time = times == 1 ? to_time(written, side.time().type == Type::numbers) : std::nullopt;
      // Sampled or not, so that no refusal depends on the seed.
      const bool passes = passes_filter(record);
      if (passes && !time) refuse_time(side, unit, times, written);
      if (passes) read_keys(side, record, unit);
      if (time) count(side, *time, unit, passes ? draw(side, unit, record - owned.begin) : 1);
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
    return fmt::format("{}:{}", shard().name, scanner_.line_of(unit.offset));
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

  const WindowPlan& plan_;
  std::span<const StreamPlan> sides_;
  LiveWindows* live_;
  std::unique_ptr<WindowFindings> findings_;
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
  query.shared_steps.clear();
  if (unfiltered.operation == Operation::path && !unfiltered.steps.empty()) unfiltered.steps.back().predicates.clear();
}

bool StreamPlan::is_self_contained() const {
  const auto by_name = [](const PathStep& step) {
    return step.axis <= Axis::descendant && step.predicates.empty() && !step.positional && !step.uri;
  };
  const auto leaves_it = [&](const Expression& part) {
    return &part != &query.base && (part.absolute || !std::ranges::all_of(part.steps, is_downward, &PathStep::axis));
  };
  return unfiltered.operation == Operation::path && unfiltered.arguments.empty() && !unfiltered.steps.empty() &&
         unfiltered.steps.back().test == PathStep::named && std::ranges::all_of(unfiltered.steps, by_name) &&
         !query.contains(leaves_it);
}

void WindowFindings::merge(Findings&& other) {
  for (const std::size_t side : {0U, 1U})
    streams[side].merge(std::move(dynamic_cast<WindowFindings&>(other).streams[side]));
  merge_logs(conversions, dynamic_cast<WindowFindings&>(other).conversions);
}

std::string WindowFindings::pack() const { return to_wire(streams[0], streams[1], conversions); }

void WindowFindings::unpack(std::string message) { from_wire(std::move(message), streams[0], streams[1], conversions); }

std::unique_ptr<PieceReader> make_window_reader(const SiteReading& reading, const SketchData& leaves,
                                                const WindowPlan& plan, std::span<const StreamPlan> sides,
                                                LiveWindows* live) {
  return std::make_unique<WindowReader>(reading, leaves, plan, sides, live);
}

}  // namespace statsreduce
