#include "query/tabulate.hpp"

#include <fmt/core.h>

#include "query/advice.hpp"
#include "query/answer_notes.hpp"
#include "query/cells.hpp"
#include "query/estimator.hpp"
#include "query/rivals.hpp"
#include "query/row_order.hpp"
#include "query/summary_values.hpp"
#include "query/tail_bounds.hpp"

namespace statsreduce {
namespace {

constexpr std::uint64_t kThinSupport = 5;

/// Always one for each dimension, even if a damaged sketch puts a zero byte in a value.
std::vector<std::string_view> key_parts(std::string_view key, std::size_t dimensions) {
  std::vector<std::string_view> parts;
  for (; parts.size() < dimensions; key.remove_prefix(parts.back().size() + 1))
    parts.push_back(key.substr(0, key.find('\0')));
  return parts;
}

bool is_exact(const Row& row) { return std::ranges::all_of(row.values, &Value::exact); }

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
  Tabulator(const QueryPlan& plan, const SketchData& sketch, const PathIndex& index, Reach& reach, Evidence evidence,
            Groups groups, bool complete)
      : plan_(plan), sketch_(sketch), reach_(reach), groups_(std::move(groups)), intervals_(plan.query.confidence) {
    groups_.totals.resize(plan.measures.size());
    groups_.conversions.resize(plan.parts());
    if (complete) return;
    leverage_.emplace(plan, sketch, index, reach, evidence);
    certainties_.emplace(plan, index, reach);
  }

  Answer run() && {
    answer_.dimensions = plan_.query.by;
    answer_.confidence = plan_.query.confidence;
    answer_.left_out = sketch_.left_out;
    answer_.groups_overlap = groups_.overlap;
    for (const Measure& measure : plan_.measures) answer_.aggregates.push_back(measure.aggregate.name());
    add_known_groups();
    add_rows();
    bound_unseen_groups();
    correct_for_ranking();
    answer_.exact = !answer_.unseen && std::ranges::all_of(answer_.rows, is_exact);
    for (std::size_t i = 0; i < plan_.measures.size(); ++i) {
      if (!plan_.measures[i].is_total()) continue;
      plan_.dimensions.empty() ? add_density(i) : add_shares(i);
    }
    if (answer_.exact) answer_.l1_bound = 0;
    note_conversions(groups_.conversions, reach_, !leverage_, answer_);
    note_pitfalls(plan_, sketch_, reach_, !leverage_, answer_);
    return std::move(answer_);
  }

 private:
  /// What a row was made from.
  struct Source {
    std::vector<std::string_view> key;
    Group* group;
    double correction = 1;  ///< For its rank.
  };

  [[nodiscard]] double of_count(GroupKey key) const { return leverage_ ? leverage_->of_count(key) : 0; }

  /// With an empty key, for all base nodes or for any one group of them.
  [[nodiscard]] Setting setting(std::size_t measure, GroupKey key, double base_leverage) const {
    if (!leverage_ || !certainties_) return {};
    const Facts& facts = reach_.measures[measure];
    const Measure& asked = plan_.measures[measure];
    const Range bases =
        key.size() == plan_.dimensions.size() ? certainties_->count(key) : Range{0, certainties_->base_count().high};
    Setting known{leverage_->of_measure(measure, base_leverage), {facts.low, facts.high}, {0, HUGE_VAL}};
    const Expression* parts = asked.nodes_in_parts();
    const bool total = parts != nullptr && parts != &asked.expression;
    known.count.high = bases.high == 0 ? 0 : bases.high * facts.most;
    if (asked.aggregate.kind == Aggregate::count || total) known.count.low = bases.low;
    known.continued = total && std::ranges::any_of(reach_.base.places,
                                                   [&](const Place& place) { return reach_.is_container(place); });
    if (const auto& field = certainties_->field(measure)) {
      known.field = &*field;
      if (!total) known.count.high = std::min(known.count.high, field->nodes);
    }
    return known;
  }

  /// A group that the summary knows is listed even if none of it was sampled.
  void add_known_groups() {
    if (plan_.dimensions.empty()) groups_.by_key[""];
    const Certainties::Counts* known = certainties_ ? certainties_->all_groups() : nullptr;
    if (known == nullptr || !known->exact) return;
    for (const auto& [value, count] : known->by_value) groups_.by_key[value + '\0'];
  }

  void add_rows() {
    std::vector<Row> rows;
    std::vector<Source> sources;
    for (auto& [key, group] : groups_.by_key) {
      group.tallies.resize(plan_.measures.size());
      rows.push_back(row_of(sources.emplace_back(Source{key_parts(key, plan_.dimensions.size()), &group})));
    }
    answer_.groups = rows.size();
    answer_.missing.resize(plan_.measures.size());
    for (const std::size_t i : row_order(rows, plan_.sort_by)) {
      for (std::size_t measure = 0; measure < plan_.measures.size(); ++measure) {
        answer_.missing[measure] += rows[i].values[measure].missing.value_or(0);
        if (const Tally& tally = sources[i].group->tallies[measure]; tally.is_mixed() && !from_summary_[measure])
          skip_dates(measure, tally);
      }
      answer_.rows.push_back(std::move(rows[i]));
      sources_.push_back(std::move(sources[i]));
    }
  }

  /// Among numbers, a date is text like any other.
  void skip_dates(std::size_t measure, const Tally& tally) {
    const std::string& where = plan_.measures[measure].expression.source;
    if (!plan_.query.skip_non_numeric) refuse_mixed_extremes(tally.times.first(), where);
    groups_.conversions[plan_.part_of_measure(measure)][where].add_skipped(tally.times.first(), tally.dates);
  }

  Row row_of(const Source& source) {
    Row row{{}, source.group->support};
    for (const std::string_view part : source.key)
      row.key.push_back(part.empty() ? std::nullopt : std::optional<std::string>(part));
    const double base_leverage = of_count(source.key);
    for (std::size_t i = 0; i < plan_.measures.size(); ++i) {
      const Setting known = setting(i, source.key, base_leverage);
      std::optional<Value> value;
      if (known.field != nullptr) {
        value = value_from_summary(plan_.measures[i], *known.field, certainties_->base_count(), plan_.number_rule(),
                                   groups_.conversions[plan_.part_of_measure(i)]);
      }
      from_summary_[i] = value.has_value();
      Tally& tally = source.group->tallies[i];
      if (value && known.field->may_have_more_blanks)
        value->missing = std::max<std::optional<double>>(value->missing, tally.missing);
      row.values.push_back(value ? *value : estimator_for(source, i).estimate(plan_.measures[i], tally, known));
    }
    row.thin = row.support <= kThinSupport && !is_exact(row);
    return row;
  }

  /// Ranking picks errors upwards in its own column. Those of the other columns go with them, in either direction.
  [[nodiscard]] Estimator estimator_for(const Source& source, std::size_t measure) const {
    return Estimator(intervals_.stricter(source.correction, measure == plan_.sort_by ? 1 : source.correction));
  }

  void bound_unseen_groups() {
    if (plan_.dimensions.empty() || !certainties_) return;
    double leverage = of_count({});
    const auto met_by = [&](std::uint64_t units) {
      return static_cast<double>(std::ranges::count(answer_.rows, units, &Row::support));
    };
    unseen_groups_ = std::min(missed_groups(met_by(1), met_by(2)), certainties_->base_count().high);
    if (const Certainties::Counts* known = certainties_->all_groups()) {
      if (known->exact) return;
      double listed = groups_.by_key.contains(std::string_view("\0", 1)) ? 0 : leverage;
      double unlisted = 1;  // the null group
      for (const auto& [value, count] : known->by_value) {
        if (groups_.by_key.contains(value + '\0')) continue;
        listed = std::max(listed, of_count(std::array{std::string_view(value)}));
        ++unlisted;
      }
      leverage = listed;
      unseen_groups_ = std::min(unseen_groups_, unlisted);
    }
    if (leverage == 0) return;
    Row unseen;
    for (std::size_t i = 0; i < plan_.measures.size(); ++i) {
      Tally nothing;
      unseen.values.push_back(Estimator(intervals_).estimate(plan_.measures[i], nothing, setting(i, {}, leverage)));
      unseen.values.back().missing.reset();
    }
    if (certainties_->base_count().high > 0) answer_.unseen = std::move(unseen);
  }

  void correct_for_ranking() {
    if (!plan_.sort_by || !leverage_ || plan_.dimensions.empty()) return;
    const std::size_t column = *plan_.sort_by;
    std::vector<Range> plain;
    for (const Row& row : answer_.rows) plain.push_back(bounds_for_ranking(row.values[column]));
    UnlistedRows unseen;
    if (answer_.unseen) unseen = {unseen_groups_, bounds_for_ranking(answer_.unseen->values[column]).high};
    const std::vector<double> corrections = rank_corrections(plain, unseen);
    for (std::size_t i = 0; i < rows_that_count(); ++i) {
      if (corrections[i] == 1 || answer_.rows[i].values[column].exact) continue;
      sources_[i].correction = corrections[i];
      answer_.rows[i] = row_of(sources_[i]);
    }
  }

  /// Those past the limit need no final bounds, unless `--error` judges them.
  [[nodiscard]] std::size_t rows_that_count() const {
    return plan_.query.error ? answer_.rows.size()
                             : std::min(answer_.rows.size(), plan_.query.limit.value_or(SIZE_MAX));
  }

  /// What the shares of a measure are shares of. Groups that do not overlap add up to it, estimated or not.
  Interval denominator(std::size_t measure, const Setting& all) {
    ExactSum rows;
    double largest = 0;
    bool exact = !answer_.unseen;
    for (const Row& row : answer_.rows) {
      rows.add(number_of(row.values[measure]));
      largest = std::max(largest, row.values[measure].estimate.value_or(0));
      exact = exact && row.values[measure].exact;
    }
    if (!groups_.overlap) return {.estimate = rows.value().real(), .exact = exact};
    Setting of_bases = all;
    if (certainties_ && plan_.measures[measure].aggregate.kind == Aggregate::count)
      of_bases.count = certainties_->base_count();
    const Value bases = Estimator(intervals_).estimate(plan_.measures[measure], groups_.totals[measure], of_bases);
    return {.estimate = std::max(bases.estimate.value_or(0), largest), .exact = bases.exact};
  }

  void add_shares(std::size_t measure) {
    const Tally& all = groups_.totals[measure];
    const Setting of_all = setting(measure, {}, of_count({}));
    const Total whole = Estimator::total_of(all, of_all.leverage);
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
    const Source& source = sources_[row];
    const Leverage::OfMeasure leverage = setting(measure, source.key, of_count(source.key)).leverage;
    return estimator_for(source, measure)
        .share_bounds(source.group->tallies[measure], leverage, groups_.totals[measure], whole);
  }

  void add_density(std::size_t measure) {
    const auto elements = static_cast<double>(sketch_.summary.elements());
    if (plan_.measures[measure].aggregate.kind != Aggregate::count || elements == 0) return;
    Value& count = answer_.rows[0].values[measure];
    const auto of_all = [&](std::optional<double> part) { return part ? std::optional(*part / elements) : part; };
    count.density = {of_all(count.estimate), of_all(count.low), of_all(count.high), count.exact};
  }

  const QueryPlan& plan_;
  const SketchData& sketch_;
  Reach& reach_;
  Groups groups_;
  GammaIntervals intervals_;
  std::optional<Leverage> leverage_;  ///< Neither is needed if the groups have seen every unit.
  std::optional<Certainties> certainties_;
  std::vector<Source> sources_;  ///< Of the answer's rows, in their order.
  std::vector<bool> from_summary_ = std::vector<bool>(plan_.measures.size());  ///< By measure.
  double unseen_groups_ = 0;                                                   ///< An estimate.
  Answer answer_;
};

}  // namespace

Answer tabulate(const QueryPlan& plan, const SketchData& sketch, const PathIndex& index, Reach& reach,
                Evidence evidence, Groups groups, bool complete) {
  if (!groups.error.empty()) throw Error(static_cast<Fault>(groups.fault), groups.error);
  return Tabulator(plan, sketch, index, reach, evidence, std::move(groups), complete).run();
}

}  // namespace statsreduce
