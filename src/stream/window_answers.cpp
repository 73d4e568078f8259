#include "stream/window_answers.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "base/value.hpp"
#include "statistics/rivals.hpp"
#include "statistics/tail_bounds.hpp"

namespace statsreduce {
namespace {

constexpr double kSizeStepsPerDoubling = 8;

std::string time_text(Time time) { return format_time(static_cast<double>(time) / kTicksPerSecond); }

double least_dot(const std::vector<RowProduct>& rows) { return std::ranges::min(rows, {}, &RowProduct::dot).dot; }

Value with_parts(double estimate, Range sketch_only, Range bounds, bool is_certain_bound) {
  Value value{interval_within(estimate, bounds, {0, HUGE_VAL})};
  // A count-min never counts too few, so only a bound of 0 can be certain.
  if (is_certain_bound && bounds.high == 0) value = {Interval::exactly(0)};
  const double sketch = std::max({estimate - sketch_only.low, sketch_only.high - estimate, 0.0});
  value.parts = {{"sketch_error", sketch},
                 {"sampling_error", std::max(sketch_only.low - bounds.low, bounds.high - sketch_only.high)}};
  return value;
}

}  // namespace

WindowAnswers::WindowAnswers(const WindowPlan& plan) : plan_(plan) {
  const WindowQuery& query = plan.query;
  if (!plan.is_quadratic()) empty_.dimensions = {query.sides[0].key};
  empty_.aggregates = {query.is_join() ? "join" : "count"};
  if (query.self_join) empty_.aggregates = {"self_join"};
  empty_.confidence = query.confidence;
  empty_.windows = true;
  empty_.parameters = {{"ratio", plan.ratios[0]}, {"width", plan.grid.width}, {"depth", plan.grid.depth}};
  if (query.is_join()) empty_.parameters["join_ratio"] = plan.ratios[1];
}

Range WindowAnswers::before_sampling(double sampled, std::size_t side) const {
  return count_before_sampling(sampled, plan_.ratios[side], plan_.query.confidence);
}

/// Collisions only ever add, and with the sketch's confidence they add at most ε_cm of the sample.
Value WindowAnswers::point(const RangeCounts& counts, std::string_view key, double correction) const {
  const std::uint64_t hash = plan_.hash_key(trim(key));
  const double least =
      std::max(0.0, point_count(plan_.grid, counts.low, hash) - std::ceil(plan_.grid.epsilon() * counts.sampled));
  const double most = point_count(plan_.grid, counts.high, hash);
  const double ratio = plan_.ratios[0];
  const double confidence = 1 - (1 - plan_.query.confidence) * correction;
  const Range bounds{count_before_sampling(least, ratio, confidence).low,
                     std::min(before_sampling(most, 0).high, counts.records)};
  return with_parts(bounds.clamp(point_count(plan_.grid, counts.estimate, hash) / ratio),
                    {bounds.clamp(least / ratio), bounds.clamp(most / ratio)}, bounds,
                    ratio == 1 || counts.records == 0);
}

void WindowAnswers::keep_top(std::vector<Row>& rows, const RangeCounts& counts) const {
  std::ranges::stable_sort(rows, std::greater(), [](const Row& row) { return row.values[0].estimate; });
  std::vector<Range> plain;
  plain.reserve(rows.size());
  for (const Row& row : rows) plain.push_back({row.values[0].low.value_or(0), row.values[0].high.value_or(HUGE_VAL)});
  const std::vector<double> corrections = rank_corrections(plain, {});
  rows.resize(std::min(rows.size(), plan_.query.top));
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i].values = {point(counts, rows[i].key[0].value_or(""), corrections[i])};
}

/// The least row product is a safe upper bound but a poor estimate: on flat keys it is nearly all collisions. Taking
/// out each row's expected collisions, (w·dot − m_a·m_b)/(w − 1), removes that bias.
Value WindowAnswers::join(const RangeCounts& left, const RangeCounts& right) const {
  const Grid& grid = plan_.grid;
  const std::size_t other = plan_.query.self_join ? 0 : 1;
  std::vector<double> estimates;
  const std::vector<RowProduct> rows = row_products(grid, left.estimate, right.estimate);
  estimates.reserve(rows.size());
  for (const RowProduct& row : rows)
    estimates.push_back((grid.width * row.dot - row.left * row.right) / (grid.width - 1));
  std::ranges::sort(estimates);
  // In a self-join each sampled record pairs with itself, and that pair had the chance γ, not γ².
  const auto scaled = [&](double pairs) {
    return (pairs - (other == 0 ? (1 - plan_.ratios[0]) * rows[0].left : 0)) / (plan_.ratios[0] * plan_.ratios[other]);
  };
  const double estimate = scaled((estimates[(rows.size() - 1) / 2] + estimates[rows.size() / 2]) / 2);
  const double least =
      least_dot(row_products(grid, left.low, right.low)) - std::ceil(grid.epsilon() * left.sampled * right.sampled);
  const Range sketch_only{std::max(0.0, scaled(least)), scaled(least_dot(row_products(grid, left.high, right.high)))};

  const double left_most = std::min(left.records, before_sampling(left.sampled, 0).high);
  const double right_most = std::min(right.records, before_sampling(right.sampled, other).high);
  const double confidence = plan_.query.confidence;
  const double sampling = ((1 + sampling_error(plan_.ratios[0], left_most, confidence)) *
                               (1 + sampling_error(plan_.ratios[other], right_most, confidence)) -
                           1) *
                          left_most * right_most;
  const Range bounds{std::max(0.0, sketch_only.low - sampling),
                     std::min(sketch_only.high + sampling, left_most * right_most)};
  return with_parts(bounds.clamp(estimate), {bounds.clamp(sketch_only.low), bounds.clamp(sketch_only.high)}, bounds,
                    sampling == 0);
}

void WindowAnswers::add_rows(Streams& streams, Time from, Time to, Answer& answer) {
  const WindowQuery& query = plan_.query;
  const RangeCounts left = streams[0].counts(from, to);
  const RangeCounts right = query.is_join() ? streams[1].counts(from, to) : RangeCounts{};
  for (const std::size_t side : {0U, 1U}) {
    ++sizes_[side][static_cast<int>(kSizeStepsPerDoubling *
                                    std::log2(1 + (side == 0 ? left : right).sampled / plan_.ratios[side]))];
  }
  // One answer is for the window that ends at the latest record, and has it.
  const bool to_latest = plan_.slide == 0 && to != plan_.until;
  const Row window{.support = static_cast<std::uint64_t>(left.sampled + right.sampled),
                   .from = time_text(
                       plan_.slide == 0 && from != plan_.since ? from - 1 : std::max(from, plan_.since.value_or(from))),
                   .to = time_text(to_latest ? to - 1 : std::min(to, plan_.until.value_or(to)))};
  std::vector<Row> rows;
  if (plan_.is_quadratic()) rows.emplace_back(window).values = {join(left, query.is_join() ? right : left)};
  for (const std::string& key : query.top > 0 ? streams[0].heavy_candidates(from, to) : query.points) {
    rows.emplace_back(window).key = {key};
    rows.back().values = {point(left, key)};
  }
  if (query.top > 0) keep_top(rows, left);
  for (Row& row : rows) {
    const Value& value = row.values[0];
    row.thin = value.high.value_or(HUGE_VAL) - value.low.value_or(0) >= value.estimate && !value.is_exact();
    too_wide_ += row.thin ? 1 : 0;
    ++rows_;
    answer.rows.push_back(std::move(row));
  }
  answer.groups = answer.rows.size();
}

Answer WindowAnswers::close_windows(Streams& streams, Time time) {
  Answer answer = empty_;
  while (true) {
    const Time first_end = closed_until_ == kNever ? kNever : closed_until_ + plan_.slide;
    const Time records = std::min(streams[0].next_records(first_end - plan_.window).value_or(-kNever),
                                  streams[1].next_records(first_end - plan_.window).value_or(-kNever));
    const Time end = std::max(first_end, floor_to(records, plan_.slide) + plan_.slide);
    if (records == -kNever || end > time) return answer;
    const auto has_records = [&](const WindowSketch& stream) {
      return stream.next_records(end - plan_.window).value_or(end) < end;
    };
    if (std::ranges::any_of(streams, has_records)) add_rows(streams, end - plan_.window, end, answer);
    closed_until_ = end;
    for (WindowSketch& stream : streams) stream.forget_before(end - plan_.window);
  }
}

Answer WindowAnswers::finish(Streams& streams) {
  const Time latest = std::max(streams[0].latest(), streams[1].latest());
  if (latest == kNever) fail(Fault::usage, "no record matches --base, so there is no window");
  Answer answer = empty_;
  if (plan_.slide > 0) {
    answer = close_windows(streams,
                           floor_to(std::min(latest, plan_.until.value_or(-kNever) - 1), plan_.slide) + plan_.slide);
  } else {
    const Time start = latest - plan_.window + 1;
    if (plan_.since.value_or(start) < start - 1 || plan_.until.value_or(-kNever) <= start) {
      fail(Fault::unanswerable, "the range is not within the window, which runs from {} to {}. Use a longer --window",
           time_text(start - 1), time_text(latest));
    }
    const Time from = plan_.since.value_or(start);
    add_rows(streams, from, std::max(from + 1, plan_.until.value_or(latest + 1)), answer);
  }
  answer.notes.push_back(fmt::format("Sampled at {:.3g}{} into {} of {} by {}.", plan_.ratios[0],
                                     plan_.query.is_join() ? fmt::format(" and {:.3g}", plan_.ratios[1]) : "",
                                     plan_.histograms ? "exponential histograms" : "panes", plan_.grid.width,
                                     plan_.grid.depth));
  if (too_wide_ > 0) {
    answer.notes.push_back(
        fmt::format("† marks bounds that are too wide to be of use, as wide as their estimate ({} of {}): raise "
                    "--ratio if sampling is the larger part, and else lower --error.",
                    with_commas(too_wide_), count_of(rows_, "row")));
  }
  return answer;
}

double WindowAnswers::typical_records(std::size_t side) const {
  std::uint64_t windows = 0;
  for (const auto& [size, count] : sizes_[side]) windows += count;
  std::uint64_t smaller = 0;
  for (const auto& [size, count] : sizes_[side]) {
    if (2 * (smaller += count) >= windows) return std::exp2(size / kSizeStepsPerDoubling) - 1;
  }
  return 0;
}

}  // namespace statsreduce
