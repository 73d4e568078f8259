#include "query/estimate/row_maker.hpp"

#include "base/invariant.hpp"
#include "query/estimate/summary_values.hpp"

namespace statsreduce {
namespace {

constexpr std::uint64_t kThinSupport = 5;

bool is_in_order(const Value& value) {
  if (value.exact) return value.low == value.estimate && value.high == value.estimate;
  const double low = value.low.value_or(-HUGE_VAL);
  const double high = value.high.value_or(HUGE_VAL);
  return value.estimate ? low <= *value.estimate && *value.estimate <= high : low <= high;
}

}  // namespace

RowMaker::RowMaker(const Reach& reach, Groups all_groups, const UnsampledWeight* unsampled)
    : plan(reach.plan),
      groups(std::move(all_groups)),
      intervals(plan.query.confidence),
      wholes(plan.measures.size()),
      from_summary(plan.measures.size()),
      reach_(unsampled != nullptr ? &reach : nullptr),
      unsampled_(unsampled) {
  if (unsampled != nullptr) summary_bounds.emplace(reach);
}

Knowledge RowMaker::knowledge(std::size_t measure, GroupKey key, double unsampled_count) const {
  if (!summary_bounds) return {};
  const Facts& facts = reach_->measures[measure];
  const Measure& asked = plan.measures[measure];
  const Range bases =
      key.size() == plan.dimensions.size() ? summary_bounds->count(key) : Range{0, summary_bounds->base_count().high};
  Knowledge known{unsampled_->of_measure(measure, unsampled_count), {facts.low, facts.high}, {0, HUGE_VAL}};
  const bool total = asked.is_total_of_parts();
  known.count.high = bases.high == 0 ? 0 : bases.high * facts.most;
  const bool is_one_length = asked.expression.operation == Operation::string_length && facts.most <= 1;
  if (asked.aggregate.kind == Aggregate::count || total || is_one_length) known.count.low = bases.low;
  known.continued = total && std::ranges::any_of(reach_->base.places, [&](const Place& place) {
                      return is_container(reach_->index, place);
                    });
  if (const auto& field = summary_bounds->field(measure)) {
    known.field = &*field;
    if (!total) known.count.high = std::min(known.count.high, field->nodes);
    if (field->is_once_in_each_base && asked.wanted() == Wanted::number && !plan.number_rule().leaves_notes() &&
        plan.query.thousands.empty())
      known.count.low = bases.low;
  }
  return known;
}

/// Ranking picks errors in one direction in its own column. Those of the other columns go with them, in either.
Estimator RowMaker::estimator_for(std::size_t measure, double correction) const {
  if (correction == 1) return Estimator(intervals);
  if (measure != plan.sort_by) return Estimator(intervals.stricter(correction, correction));
  return Estimator(plan.query.ascending ? intervals.stricter(1, correction) : intervals.stricter(correction, 1));
}

Row RowMaker::row_of(GroupId group, double correction) {
  const std::vector<std::string_view> key = key_parts(groups.keys[group], plan.dimensions.size());
  Row row{{}, groups.support.get(group)};
  for (const std::string_view part : key)
    row.key.push_back(part.empty() ? std::nullopt : std::optional<std::string>(part));
  const double unsampled = unsampled_count(key);
  row.values.reserve(plan.measures.size());
  for (std::size_t i = 0; i < plan.measures.size(); ++i) {
    const Knowledge known = knowledge(i, key, unsampled);
    std::optional<Value> value;
    if (known.field != nullptr) {
      value = value_from_summary(plan.measures[i], *known.field, summary_bounds->base_count(), plan.number_rule(),
                                 groups.conversions[plan.log_of_measure(i)]);
    }
    from_summary[i] = value.has_value();
    const Tally tally = groups.tallies[plan.measures[i].tallied_by].of(group);
    if (value && known.field->may_have_more_blanks)
      value->missing = std::max<std::optional<double>>(value->missing, tally.missing);
    row.values.push_back(value ? *value : estimator_for(i, correction).estimate(plan.measures[i], tally, known));
  }
  invariant(std::ranges::all_of(row.values, is_in_order), "an estimate lies within its bounds, and is both if exact");
  row.thin = row.support <= kThinSupport && !is_exact(row);
  return row;
}

void RowMaker::add_shares(Row& row, GroupId group, double correction, bool with_bounds) const {
  for (std::size_t i = 0; i < wholes.size(); ++i) {
    if (!wholes[i]) continue;
    const auto& [total, of_sample] = *wholes[i];
    const double size = total.estimate.value_or(0);
    Value& value = row.values[i];
    const double share = value.estimate.value_or(0) / size;
    if (value.exact && (total.exact || share == 0)) {
      value.share = Interval::exactly(share);
      continue;
    }
    Range bounds;
    if (total.exact) {
      bounds = {value.low.value_or(0) / size, value.high.value_or(HUGE_VAL) / size};
    } else if (with_bounds) {
      const std::vector<std::string_view> key = key_parts(groups.keys[group], plan.dimensions.size());
      bounds = estimator_for(i, correction)
                   .share_bounds(groups.tallies[i].of(group), knowledge(i, key, unsampled_count(key)).unsampled,
                                 groups.totals[i].of(0), of_sample);
    }
    value.share = interval_within(share, bounds, {0, 1});
  }
}

}  // namespace statsreduce
