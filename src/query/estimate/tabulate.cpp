#include "query/estimate/tabulate.hpp"

#include <fmt/core.h>

#include "base/invariant.hpp"
#include "query/estimate/answer_notes.hpp"
#include "query/estimate/estimator.hpp"
#include "query/estimate/row_order.hpp"
#include "query/estimate/summary_values.hpp"
#include "statistics/cells.hpp"
#include "statistics/rivals.hpp"
#include "statistics/tail_bounds.hpp"
#include "xpath/advice.hpp"

namespace statsreduce {
namespace {

constexpr std::uint64_t kThinSupport = 5;

/// Always one for each dimension, even if a damaged sketch puts a zero byte in a value.
std::vector<std::string_view> key_parts(std::string_view key, std::size_t dimensions) {
  std::vector<std::string_view> parts;
  for (; parts.size() < dimensions; key.remove_prefix(parts.back().size() + 1))
    parts.push_back(key.substr(0, key.find(kKeyEnd)));
  return parts;
}

bool is_exact(const Row& row) { return std::ranges::all_of(row.values, &Value::exact); }

bool is_in_order(const Value& value) {
  if (value.exact) return value.low == value.estimate && value.high == value.estimate;
  const double low = value.low.value_or(-HUGE_VAL);
  const double high = value.high.value_or(HUGE_VAL);
  return value.estimate ? low <= *value.estimate && *value.estimate <= high : low <= high;
}

/// A row without an estimate ranks last, whatever its bounds.
Range bounds_for_ranking(const Value& value) {
  if (value.dates) {
    const auto at = [](const std::string& date, double none) {
      return date.empty() ? none : place_in_time(date).as_seconds();
    };
    return {value.dates->estimate.empty() ? -HUGE_VAL : at(value.dates->low, -HUGE_VAL),
            at(value.dates->high, HUGE_VAL)};
  }
  const double high = value.high.value_or(value.exact ? -HUGE_VAL : HUGE_VAL);
  return {value.estimate ? value.low.value_or(-HUGE_VAL) : -HUGE_VAL, high};
}

class Tabulator {
 public:
  Tabulator(const Reach& reach, Groups groups, const UnsampledWeight* unsampled)
      : plan_(reach.plan),
        reach_(reach),
        groups_(std::move(groups)),
        intervals_(plan_.query.confidence),
        unsampled_(unsampled) {
    groups_.totals.resize(plan_.measures.size());
    groups_.conversions.resize(plan_.logs());
    if (unsampled != nullptr) summary_bounds_.emplace(reach);
  }

  Answer run() && {
    answer_.dimensions = plan_.query.by;
    answer_.confidence = plan_.query.confidence;
    answer_.left_out = reach_.outline.left_out;
    answer_.groups_overlap = groups_.overlap;
    for (const Measure& measure : plan_.measures) answer_.aggregates.push_back(measure.aggregate.name());
    add_known_groups();
    add_rows();
    bound_unseen_groups();
    correct_for_ranking();
    answer_.exact = !answer_.unseen && std::ranges::all_of(answer_.rows, is_exact);
    for (std::size_t i = 0; i < plan_.measures.size(); ++i) {
      if (!plan_.measures[i].is_total()) continue;
      if (plan_.dimensions.empty()) {
        add_density(i);
      } else {
        add_shares(i);
      }
    }
    if (answer_.exact) answer_.l1_bound = 0;
    note_conversions(groups_.conversions, reach_, !unsampled_, answer_);
    note_pitfalls(reach_, !unsampled_, answer_);
    return std::move(answer_);
  }

 private:
  /// What a row was made from.
  struct RowOrigin {
    std::vector<std::string_view> key;
    Group* group;
    double correction = 1;  ///< For its rank.
  };

  [[nodiscard]] double of_count(GroupKey key) const { return unsampled_ ? unsampled_->of_count(key) : 0; }

  /// With an empty key, for all base nodes or for any one group of them.
  [[nodiscard]] Knowledge knowledge(std::size_t measure, GroupKey key, double unsampled_count) const {
    if (!unsampled_ || !summary_bounds_) return {};
    const Facts& facts = reach_.measures[measure];
    const Measure& asked = plan_.measures[measure];
    const Range bases = key.size() == plan_.dimensions.size() ? summary_bounds_->count(key)
                                                              : Range{0, summary_bounds_->base_count().high};
    Knowledge known{unsampled_->of_measure(measure, unsampled_count), {facts.low, facts.high}, {0, HUGE_VAL}};
    const bool total = asked.is_total_of_parts();
    known.count.high = bases.high == 0 ? 0 : bases.high * facts.most;
    if (asked.aggregate.kind == Aggregate::count || total) known.count.low = bases.low;
    known.continued = total && std::ranges::any_of(reach_.base.places, [&](const Place& place) {
                        return is_container(reach_.index, place);
                      });
    if (const auto& field = summary_bounds_->field(measure)) {
      known.field = &*field;
      if (!total) known.count.high = std::min(known.count.high, field->nodes);
    }
    return known;
  }

  /// A group that the summary knows is listed even if none of it was sampled.
  void add_known_groups() {
    if (plan_.dimensions.empty()) groups_.by_key[""];
    const SummaryBounds::Counts* known = summary_bounds_ ? summary_bounds_->all_groups() : nullptr;
    if (known == nullptr || !known->exact) return;
    for (const auto& [value, count] : known->by_value) groups_.by_key[value + kKeyEnd];
  }

  void add_rows() {
    std::vector<Row> rows;
    std::vector<RowOrigin> origins;
    for (auto& [key, group] : groups_.by_key) {
      group.tallies.resize(plan_.measures.size());
      rows.push_back(row_of(origins.emplace_back(RowOrigin{key_parts(key, plan_.dimensions.size()), &group})));
    }
    answer_.groups = rows.size();
    answer_.missing.resize(plan_.measures.size());
    for (const std::size_t i : row_order(rows, plan_.sort_by)) {
      for (std::size_t measure = 0; measure < plan_.measures.size(); ++measure) {
        answer_.missing[measure] += rows[i].values[measure].missing.value_or(0);
        if (const Tally& tally = origins[i].group->tallies[measure]; tally.is_mixed() && !from_summary_[measure])
          skip_dates(measure, tally);
      }
      answer_.rows.push_back(std::move(rows[i]));
      origins_.push_back(std::move(origins[i]));
    }
  }

  /// Among numbers, a date is text like any other.
  void skip_dates(std::size_t measure, const Tally& tally) {
    const std::string& where = plan_.measures[measure].expression.source;
    if (!plan_.query.skip_non_numeric) refuse_mixed_extremes(tally.times.first(), where);
    groups_.conversions[plan_.log_of_measure(measure)][where].add_skipped(tally.times.first(), tally.dates);
  }

  Row row_of(const RowOrigin& origin) {
    Row row{{}, origin.group->support};
    for (const std::string_view part : origin.key)
      row.key.push_back(part.empty() ? std::nullopt : std::optional<std::string>(part));
    const double unsampled_count = of_count(origin.key);
    for (std::size_t i = 0; i < plan_.measures.size(); ++i) {
      const Knowledge known = knowledge(i, origin.key, unsampled_count);
      std::optional<Value> value;
      if (known.field != nullptr) {
        value = value_from_summary(plan_.measures[i], *known.field, summary_bounds_->base_count(), plan_.number_rule(),
                                   groups_.conversions[plan_.log_of_measure(i)]);
      }
      from_summary_[i] = value.has_value();
      Tally& tally = origin.group->tallies[i];
      if (value && known.field->may_have_more_blanks)
        value->missing = std::max<std::optional<double>>(value->missing, tally.missing);
      row.values.push_back(value ? *value : estimator_for(origin, i).estimate(plan_.measures[i], tally, known));
    }
    invariant(std::ranges::all_of(row.values, is_in_order), "an estimate lies within its bounds, and is both if exact");
    row.thin = row.support <= kThinSupport && !is_exact(row);
    return row;
  }

  /// Ranking picks errors upwards in its own column. Those of the other columns go with them, in either direction.
  [[nodiscard]] Estimator estimator_for(const RowOrigin& origin, std::size_t measure) const {
    return Estimator(intervals_.stricter(origin.correction, measure == plan_.sort_by ? 1 : origin.correction));
  }

  void bound_unseen_groups() {
    if (plan_.dimensions.empty() || !summary_bounds_) return;
    double unsampled = of_count({});
    const auto met_by = [&](std::uint64_t units) {
      return static_cast<double>(std::ranges::count(answer_.rows, units, &Row::support));
    };
    unseen_groups_ = std::min(missed_groups(met_by(1), met_by(2)), summary_bounds_->base_count().high);
    if (const SummaryBounds::Counts* known = summary_bounds_->all_groups()) {
      if (known->exact) return;
      double listed = groups_.by_key.contains(kNullKey) ? 0 : unsampled;
      double unlisted = 1;  // the null group
      for (const auto& [value, count] : known->by_value) {
        if (groups_.by_key.contains(value + kKeyEnd)) continue;
        listed = std::max(listed, of_count(std::array{std::string_view(value)}));
        ++unlisted;
      }
      unsampled = listed;
      unseen_groups_ = std::min(unseen_groups_, unlisted);
    }
    if (unsampled == 0) return;
    Row unseen;
    for (std::size_t i = 0; i < plan_.measures.size(); ++i) {
      Tally nothing;
      unseen.values.push_back(Estimator(intervals_).estimate(plan_.measures[i], nothing, knowledge(i, {}, unsampled)));
      unseen.values.back().missing.reset();
    }
    if (summary_bounds_->base_count().high > 0) answer_.unseen = std::move(unseen);
  }

  void correct_for_ranking() {
    if (!plan_.sort_by || !unsampled_ || plan_.dimensions.empty()) return;
    const std::size_t column = *plan_.sort_by;
    std::vector<Range> plain;
    for (const Row& row : answer_.rows) plain.push_back(bounds_for_ranking(row.values[column]));
    UnlistedRows unseen;
    if (answer_.unseen) unseen = {unseen_groups_, bounds_for_ranking(answer_.unseen->values[column]).high};
    const std::vector<double> corrections = rank_corrections(plain, unseen);
    for (std::size_t i = 0; i < rows_that_count(); ++i) {
      if (corrections[i] == 1 || answer_.rows[i].values[column].exact) continue;
      origins_[i].correction = corrections[i];
      answer_.rows[i] = row_of(origins_[i]);
    }
  }

  /// Those past the limit need no final bounds, unless `--error` judges them.
  [[nodiscard]] std::size_t rows_that_count() const {
    return plan_.query.error ? answer_.rows.size()
                             : std::min(answer_.rows.size(), plan_.query.limit.value_or(SIZE_MAX));
  }

  /// What the shares of a measure are shares of. Groups that do not overlap add up to it, estimated or not.
  Interval denominator(std::size_t measure, const Knowledge& all) {
    ExactSum rows;
    double largest = 0;
    bool exact = !answer_.unseen;
    for (const Row& row : answer_.rows) {
      rows.add(number_of(row.values[measure]));
      largest = std::max(largest, row.values[measure].estimate.value_or(0));
      exact = exact && row.values[measure].exact;
    }
    if (!groups_.overlap) return {.estimate = rows.value().real(), .exact = exact};
    Knowledge of_bases = all;
    if (summary_bounds_ && plan_.measures[measure].aggregate.kind == Aggregate::count)
      of_bases.count = summary_bounds_->base_count();
    const Value bases = Estimator(intervals_).estimate(plan_.measures[measure], groups_.totals[measure], of_bases);
    return {.estimate = std::max(bases.estimate.value_or(0), largest), .exact = bases.exact};
  }

  void add_shares(std::size_t measure) {
    const Tally& all = groups_.totals[measure];
    const Knowledge of_all = knowledge(measure, {}, of_count({}));
    const Total whole = Estimator::total_of(all, of_all.unsampled);
    if (all.range.low < 0 || (of_all.values.low < 0 && whole.negative.largest > 0)) {
      answer_.notes.push_back(fmt::format("{} has no shares, because {} negative.", answer_.aggregates[measure],
                                          all.range.low < 0 ? "some values are" : "values may be"));
      return;
    }
    const Interval total = denominator(measure, of_all);
    const double size = total.estimate.value_or(0);
    if (!(size > 0) || std::isinf(size)) return;
    bool all_exact = total.exact;
    for (std::size_t i = 0; i < answer_.rows.size(); ++i) {
      Value& value = answer_.rows[i].values[measure];
      const double share = value.estimate.value_or(0) / size;
      all_exact = all_exact && value.exact;
      if (value.exact && (total.exact || share == 0)) {
        value.share = Interval::exactly(share);
      } else if (total.exact) {
        value.share =
            interval_within(share, {value.low.value_or(0) / size, value.high.value_or(HUGE_VAL) / size}, {0, 1});
      } else {
        value.share = interval_within(share, i < rows_that_count() ? share_bounds(i, measure, whole) : Range{}, {0, 1});
      }
    }
    // The bound on all shares together is for groups that divide the base nodes among them.
    if (groups_.overlap) return;
    const double groups = static_cast<double>(answer_.rows.size()) + (answer_.unseen ? unseen_groups_ + 1 : 0);
    const bool weighted = plan_.measures[measure].aggregate.kind != Aggregate::count;
    const double bound =
        all_exact ? 0 : l1_bound(groups, whole.estimate() / whole.positive.largest, answer_.confidence, weighted);
    answer_.l1_bound = std::max(answer_.l1_bound.value_or(0), bound);
  }

  [[nodiscard]] Range share_bounds(std::size_t row, std::size_t measure, const Total& whole) const {
    const RowOrigin& origin = origins_[row];
    const UnsampledWeight::OfMeasure unsampled = knowledge(measure, origin.key, of_count(origin.key)).unsampled;
    return estimator_for(origin, measure)
        .share_bounds(origin.group->tallies[measure], unsampled, groups_.totals[measure], whole);
  }

  void add_density(std::size_t measure) {
    const auto elements = static_cast<double>(reach_.outline.summary.elements());
    if (plan_.measures[measure].aggregate.kind != Aggregate::count || elements == 0) return;
    Value& count = answer_.rows[0].values[measure];
    const auto of_all = [&](std::optional<double> part) { return part ? std::optional(*part / elements) : part; };
    count.density = {of_all(count.estimate), of_all(count.low), of_all(count.high), count.exact};
  }

  const QueryPlan& plan_;
  const Reach& reach_;
  Groups groups_;
  GammaIntervals intervals_;
  const UnsampledWeight* unsampled_;  ///< Neither is needed if the groups have seen every unit.
  std::optional<SummaryBounds> summary_bounds_;
  std::vector<RowOrigin> origins_;  ///< Of the answer's rows, in their order.
  std::vector<bool> from_summary_ = std::vector<bool>(plan_.measures.size());  ///< By measure.
  double unseen_groups_ = 0;                                                   ///< An estimate.
  Answer answer_;
};

}  // namespace

Answer tabulate(const Reach& reach, Groups groups, const UnsampledWeight* unsampled) {
  if (!groups.error.empty()) throw Error(static_cast<Fault>(groups.fault), groups.error);
  Answer answer = Tabulator(reach, std::move(groups), unsampled).run();
  invariant(unsampled != nullptr || answer.exact, "an answer from every unit is exact");
  return answer;
}

Answer limited(Answer answer, const Query& query) {
  if (query.limit && *query.limit < answer.rows.size()) answer.rows.resize(*query.limit);
  return answer;
}

}  // namespace statsreduce
