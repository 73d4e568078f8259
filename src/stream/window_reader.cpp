#include "stream/window_reader.hpp"

#include "base/fail.hpp"
#include "base/time.hpp"
#include "outline/xml_pass.hpp"
#include "query/groups/base_rows.hpp"
#include "query/groups/groups.hpp"
#include "sketch/model/record_sample.hpp"
#include "stream/late_keys.hpp"
#include "tree/streamed_batches.hpp"

namespace statsreduce {
namespace {

/// Else each key is read, sampled or not, so that no refusal depends on the seed.
bool reads_keys_late(const WindowPlan& plan, const StreamPlan& side) {
  constexpr double few = 0.25;
  return plan.ratios[side.side] <= few && !plan.is_quadratic() && side.is_self_contained() &&
         LateKeys::can_read(side.key());
}

Projection projection_of(const WindowPlan& plan, std::span<const StreamPlan> sides) {
  Projection projection;
  for (const StreamPlan& side : sides) {
    const Projection::Selectors records = projection.add(side.query.base);
    projection.add(side.time(), records);
    if (!reads_keys_late(plan, side)) projection.add(side.key(), records);
  }
  return projection;
}

/// One stream's records in one batch.
struct Records {
  const StreamPlan& side;
  BaseRows rows;
  std::vector<std::uint64_t> offsets;
  Texts written_times;
  Truths passes;  ///< The filter.
  /// Below 1 for a record that passes and is sampled.
  std::vector<double> draws;
  Texts keys;  ///< At least of those records.
};

class WindowReader final : public StreamedBatches {
 public:
  WindowReader(UnitReader& reader, const WindowPlan& plan, std::span<const StreamPlan> sides, const Outline& parents,
               LiveWindows* live)
      : StreamedBatches(reader, parents, projection_of(plan, sides)),
        reader_(reader),
        plan_(plan),
        sides_(sides),
        live_(live),
        findings_{{WindowSketch(plan), WindowSketch(plan)}},
        streams_(live != nullptr ? live->streams : findings_.streams),
        converter_(sides[0].query.number_rule()) {
    for (const StreamPlan& side : sides) {
      if (reads_keys_late(plan, side)) late_keys_[side.side].emplace(side.key());
    }
  }

  WindowResult finish(Outline&& outline) { return {std::move(outline), std::move(findings_)}; }

 private:
  void on_shard_begin(std::uint64_t /*offset*/) override { run_latest_ = {kNever, kNever}; }

  void on_shard_end() override {
    for (const StreamPlan& side : sides_) streams_[side.side].end_run();
  }

  void on_batch(const Batch& whole) override {
    std::exception_ptr refusal;  // once counting has begun, nothing may be done again
    with_first_error(whole, [&](const Batch& batch) {
      if (refusal) std::rethrow_exception(refusal);
      Evaluator evaluator(batch, converter_);
      std::vector<Records> found;
      for (const StreamPlan& side : sides_) found.push_back(read_records(side, batch, evaluator));
      try {
        count_in_order(found);
      } catch (const Error&) {
        refusal = std::current_exception();
        throw;
      }
    });
  }

  /// Each side has its own draws, or the two samples of a join would not be independent.
  [[nodiscard]] double draw(const StreamPlan& side, std::uint64_t offset) const {
    return to_unit_interval(combine(unit_bits(plan_.seed + side.side, reader_.shard_id(), offset), side.side)) /
           plan_.ratios[side.side];
  }

  Records read_records(const StreamPlan& side, const Batch& batch, Evaluator& evaluator) {
    converter_.log = nullptr;  // the filter goes the same way again
    Records records{side, own_base_nodes(side.unfiltered, batch, evaluator)};
    converter_.log = &findings_.conversions[side.side];
    records.rows.focus = evaluator.focus_on(std::move(records.rows.focus.nodes));
    const Focus& all = records.rows.focus;
    records.offsets = evaluator.offsets_of(all.nodes);
    records.written_times = evaluator.texts(side.time(), all, Wanted::seconds);
    records.passes = passing(side, all.nodes, batch, evaluator);
    records.draws.assign(all.size(), 1);
    std::optional<LateKeys>& late = late_keys_[side.side];
    // Contexts have all their nodes on the tree.
    RowNumbers on_tree;
    RowNumbers from_bytes;
    for (std::uint32_t row = 0; row < all.size(); ++row) {
      if (records.passes[row] == 0) continue;
      records.draws[row] = draw(side, records.offsets[row]);
      if (!late || all.nodes[row] < batch.context_nodes) {
        on_tree.push_back(row);
      } else if (records.draws[row] < 1) {
        from_bytes.push_back(row);
      }
    }
    records.keys.rows.resize(all.size());
    place_rows(records.keys, on_tree, evaluator.texts(side.key(), all.part(on_tree)));
    if (late) place_rows(records.keys, from_bytes, late->read(batch, all.part(from_bytes).nodes, evaluator));
    return records;
  }

  static Truths passing(const StreamPlan& side, std::span<const NodeId> records, const Batch& batch,
                        Evaluator& evaluator) {
    const Expression& base = side.query.base;
    const bool has_filter =
        base.operation == Operation::path && !base.steps.empty() && !base.steps.back().predicates.empty();
    Truths passes(records.size(), has_filter ? 0 : 1);
    if (!has_filter) return passes;
    std::size_t row = 0;
    for (const NodeId node : own_base_nodes(base, batch, evaluator).focus.nodes) {
      while (records[row] != node) ++row;
      passes[row] = 1;
    }
    return passes;
  }

  /// The two sides of a join take turns, because a window of a pipe closes for both.
  void count_in_order(std::span<const Records> sides) {
    const std::span<const Records> second = sides.subspan(1);
    std::size_t next = 0;
    const auto count_second_before = [&](std::uint64_t offset) {
      for (; !second.empty() && next < second[0].offsets.size() && second[0].offsets[next] < offset; ++next)
        count(second[0], next);
    };
    for (std::size_t row = 0; row < sides[0].offsets.size(); ++row) {
      count_second_before(sides[0].offsets[row]);
      count(sides[0], row);
    }
    count_second_before(UINT64_MAX);
    hand_over();
  }

  void count(const Records& records, std::size_t row) {
    const StreamPlan& side = records.side;
    const std::uint64_t offset = records.offsets[row];
    const std::span<const std::string_view> written = records.written_times[row];
    std::optional<Time> time;
    if (written.size() == 1) time = to_time(written[0], side.time().type == Type::numbers);
    if (!time) {
      if (records.passes[row] != 0) refuse_time(side, offset, written.size(), written.empty() ? "" : written[0]);
      return;
    }
    keys_.clear();
    if (!records.keys[row].empty()) read_keys(side, records.keys[row], offset);
    if (plan_.histograms || live_ != nullptr) keep_order(side, *time, offset);
    Counted& counted = counted_[side.side];
    for (const std::string_view key : keys_) {
      if (records.draws[row] < 1) counted.keys.push_back({counted.times.size(), key, records.draws[row]});
    }
    counted.times.push_back(*time);
  }

  void hand_over() {
    for (const StreamPlan& side : sides_) {
      Counted& counted = counted_[side.side];
      streams_[side.side].add(counted.times, counted.keys);
      if (plan_.histograms && !counted.times.empty())
        streams_[side.side].advance_to(run_latest_[side.side] - plan_.lateness);
      counted.times.clear();
      counted.keys.clear();
    }
  }

  void read_keys(const StreamPlan& side, std::span<const std::string_view> found, std::uint64_t offset) {
    for (const std::string_view text : found) {
      if (!trim(text).empty()) keys_.push_back(trim(text));
    }
    if (keys_.size() < 2) return;
    std::ranges::sort(keys_);
    keys_.erase(std::ranges::unique(keys_).begin(), keys_.end());
    if (keys_.size() > 1 && plan_.is_quadratic()) {
      fail(Fault::usage,
           "{}: {} gives {} keys, and a join needs one for each record. Write ({})[1], or make the repeating element "
           "the base",
           place_of(offset), side.key().source, keys_.size(), side.key().source);
    }
  }

  /// Refuses a record that comes too late, and on a pipe closes the windows that end before it.
  void keep_order(const StreamPlan& side, Time time, std::uint64_t offset) {
    Time& latest = run_latest_[side.side];
    if (plan_.histograms && time < latest - plan_.lateness)
      refuse_late(offset, time, latest, "histograms need records in time order");
    if (live_ != nullptr && time < live_closed_)
      refuse_late(offset, time, std::max(run_latest_[0], run_latest_[1]), "its window has been answered");
    latest = std::max(latest, time);
    if (live_ != nullptr && floor_to(time - plan_.lateness, plan_.slide) > live_closed_) {
      hand_over();
      live_closed_ = floor_to(time - plan_.lateness, plan_.slide);
      for (const StreamPlan& each : sides_) streams_[each.side].advance_to(live_closed_);
      live_->show(live_->answers.close_windows(
          streams_, std::min(live_closed_, floor_to(plan_.until.value_or(-kNever) - 1, plan_.slide) + plan_.slide)));
    }
  }

  [[nodiscard]] std::string place_of(std::uint64_t offset) const {
    return fmt::format("{}:{}", reader_.shard().name, reader_.scanner().line_of(offset));
  }

  [[noreturn]] void refuse_time(const StreamPlan& side, std::uint64_t offset, std::size_t times,
                                std::string_view written) const {
    const std::string& path = side.time().source;
    if (times > 1)
      fail(Fault::usage, "{}: {} gives {} times for one record. Write ({})[1], or choose another base",
           place_of(offset), path, times, path);
    if (written.empty())
      fail(times == 0 ? Fault::usage : Fault::input,
           "{}: a record has no time in {}. Check the path, or add [{} != ''] to the base to leave such records out",
           place_of(offset), path, path);
    fail(Fault::input,
         "{0}: cannot read the time {1} in {2}; it must be ISO 8601, RFC 2822 or seconds since the epoch. Write "
         "parse-date({2}, FORMAT) for another form, or number({2}) for seconds that look like a date",
         place_of(offset), quote(written), path);
  }

  [[noreturn]] void refuse_late(std::uint64_t offset, Time time, Time latest, std::string_view why) const {
    const auto seconds = [](Time ticks) { return static_cast<double>(ticks) / kTicksPerSecond; };
    fail(Fault::input,
         "{}: a record of {} comes too late, after one of {}: {}. Allow for that with --lateness {}s or more, or use "
         "panes on a file",
         place_of(offset), format_time(seconds(time)), format_time(seconds(latest)), why,
         std::ceil(seconds(latest - time)));
  }

  const UnitReader& reader_;
  const WindowPlan& plan_;
  std::span<const StreamPlan> sides_;
  LiveWindows* live_;
  WindowFindings findings_;
  Streams& streams_;
  Converter converter_;
  std::array<std::optional<LateKeys>, 2> late_keys_;
  std::array<Time, 2> run_latest_{};
  Time live_closed_ = kNever;
  std::vector<std::string_view> keys_;  ///< Of one record.
  /// What goes to one side's sketch next.
  struct Counted {
    std::vector<Time> times;
    std::vector<WindowSketch::SampledKey> keys;
  };
  std::array<Counted, 2> counted_;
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
