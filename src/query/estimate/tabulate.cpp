#include "query/estimate/tabulate.hpp"

#include <fmt/core.h>

#include "base/fail.hpp"
#include "base/invariant.hpp"
#include "query/estimate/answer_notes.hpp"
#include "query/estimate/having.hpp"
#include "query/estimate/row_maker.hpp"
#include "query/estimate/row_order.hpp"
#include "statistics/cells.hpp"
#include "statistics/rivals.hpp"
#include "statistics/tail_bounds.hpp"
#include "xpath/advice.hpp"

namespace statsreduce {
namespace {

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

/// The same for a ranking that puts the least first.
Range mirrored_bounds(const Value& value) {
  const bool has_estimate = value.estimate || (value.dates && !value.dates->estimate.empty());
  if (!has_estimate) return {-HUGE_VAL, value.exact ? -HUGE_VAL : -value.low.value_or(-HUGE_VAL)};
  const Range bounds = bounds_for_ranking(value);
  return {-bounds.high, -bounds.low};
}

class Tabulator {
 public:
  Tabulator(const Reach& reach, Groups groups, const UnsampledWeight* unsampled)
      : reach_(reach),
        maker_(std::make_shared<RowMaker>(reach, std::move(groups), unsampled)),
        plan_(maker_->plan),
        groups_(maker_->groups),
        summary_bounds_(maker_->summary_bounds),
        is_sample_(unsampled != nullptr),
        columns_(plan_.measures.size()) {}

  Answer run() && {
    const std::vector<std::string> names = plan_.column_names();
    const auto first_measure = names.begin() + std::ssize(plan_.dimensions);
    answer_.dimensions.assign(names.begin(), first_measure);
    answer_.aggregates.assign(first_measure, names.end());
    answer_.confidence = plan_.query.confidence;
    answer_.left_out = reach_.outline.left_out;
    answer_.groups_overlap = groups_.overlap;
    add_known_groups();
    if (!is_sample_) groups_.keys.stop_searching();
    RowOrder order(plan_, groups_.keys);
    const Truths listed = survey_rows(order);
    answer_.groups = static_cast<std::size_t>(std::ranges::count(listed, 1));
    bound_unseen_groups();
    answer_.exact = !answer_.unseen && std::ranges::all_of(columns_, &Column::exact);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      answer_.missing.push_back(columns_[i].missing);
      answer_.adds_up.push_back(plan_.measures[i].is_total());
      if (plan_.measures[i].is_total() && !plan_.dimensions.empty()) prepare_shares(i);
    }
    if (is_sample_) {
      add_estimated_rows(std::move(order).first(SIZE_MAX, Truths(listed.size(), 1)), listed);
    } else {
      add_exact_rows(std::move(order).first(plan_.query.limit.value_or(SIZE_MAX), listed));
    }
    if (plan_.dimensions.empty() && !answer_.rows.empty()) add_densities();
    if (answer_.exact) answer_.l1_bound = 0;
    note_conversions(groups_.conversions, reach_, !is_sample_, answer_);
    note_pitfalls(reach_, !is_sample_, answer_);
    if (!answer_.exact && !plan_.having.empty())
      answer_.notes.emplace_back("--having goes by the estimates, so a row near its limit may be in or out by chance.");
    return std::move(answer_);
  }

 private:
  /// One measure over all rows.
  struct Column {
    ExactSum total;
    double largest = 0;
    double missing = 0;
    bool exact = true;
    std::string date_among_numbers;  ///< The least, in any group.
  };

  /// A group that the summary knows is listed even if none of it was sampled.
  void add_known_groups() {
    if (plan_.dimensions.empty()) groups_.keys.add("");
    const SummaryBounds::Counts* known = summary_bounds_ ? summary_bounds_->all_groups() : nullptr;
    if (known == nullptr || !known->exact) return;
    for (const auto& [value, count] : known->by_value) groups_.keys.add(value);
  }

  /// Makes each row once, for what depends on all of them. Returns which of them `--having` keeps.
  Truths survey_rows(RowOrder& order) {
    RowFilter having(plan_);
    for (GroupId group = 0; group < groups_.keys.size(); ++group) {
      Row row = maker_->row_of(group);
      for (std::size_t i = 0; i < columns_.size(); ++i) add_to_column(i, row.values[i], group);
      order.add(group, row);
      having.add(row);
      if (is_sample_) estimated_rows_.push_back(std::move(row));
    }
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (!columns_[i].date_among_numbers.empty() && !plan_.query.skip_non_numeric)
        refuse_mixed_extremes(columns_[i].date_among_numbers, plan_.measures[i].expression.source);
    }
    return std::move(having).finish();
  }

  void add_to_column(std::size_t measure, const Value& value, GroupId group) {
    Column& column = columns_[measure];
    if (plan_.measures[measure].is_total()) column.total.add(number_of(value));
    column.largest = std::max(column.largest, value.estimate.value_or(0));
    column.missing += value.missing.value_or(0);
    column.exact = column.exact && value.exact;
    if (!plan_.measures[measure].is_extreme() || maker_->from_summary[measure]) return;
    // Among numbers, a date is text like any other.
    const Tally tally = groups_.tallies[measure].of(group);
    if (!tally.is_mixed()) return;
    const std::string& date = tally.times.first();
    if (column.date_among_numbers.empty() || date < column.date_among_numbers) column.date_among_numbers = date;
    groups_.conversions[plan_.log_of_measure(measure)][plan_.measures[measure].expression.source].add_skipped(
        date, tally.dates);
  }

  void bound_unseen_groups() {
    if (plan_.dimensions.empty() || !summary_bounds_) return;
    double unsampled = maker_->unsampled_count({});
    const auto met_by = [&](std::uint64_t units) {
      return static_cast<double>(std::ranges::count(estimated_rows_, units, &Row::support));
    };
    unseen_groups_ = std::min(missed_groups(met_by(1), met_by(2)), summary_bounds_->base_count().high);
    if (const SummaryBounds::Counts* known = summary_bounds_->all_groups()) {
      if (known->exact) return;
      double listed = groups_.keys.contains("") ? 0 : unsampled;
      double unlisted = 1;  // the null group
      for (const auto& [value, count] : known->by_value) {
        if (groups_.keys.contains(value)) continue;
        listed = std::max(listed, maker_->unsampled_count(std::array{std::string_view(value)}));
        ++unlisted;
      }
      unsampled = listed;
      unseen_groups_ = std::min(unseen_groups_, unlisted);
    }
    if (unsampled == 0) return;
    Row unseen;
    for (std::size_t i = 0; i < plan_.measures.size(); ++i) {
      unseen.values.push_back(
          Estimator(maker_->intervals).estimate(plan_.measures[i], Tally(), maker_->knowledge(i, {}, unsampled)));
      unseen.values.back().missing.reset();
    }
    if (summary_bounds_->base_count().high > 0) answer_.unseen = std::move(unseen);
  }

  /// What the shares of a measure are shares of. Groups that do not overlap add up to it, estimated or not.
  [[nodiscard]] Interval denominator(std::size_t measure, const Knowledge& all) const {
    const Column& column = columns_[measure];
    if (!groups_.overlap) return {.estimate = column.total.value().real(), .exact = column.exact && !answer_.unseen};
    Knowledge of_bases = all;
    if (summary_bounds_ && plan_.measures[measure].aggregate.kind == Aggregate::count)
      of_bases.count = summary_bounds_->base_count();
    const Value bases =
        Estimator(maker_->intervals).estimate(plan_.measures[measure], groups_.totals[measure].of(0), of_bases);
    return {.estimate = std::max(bases.estimate.value_or(0), column.largest), .exact = bases.exact};
  }

  void prepare_shares(std::size_t measure) {
    const Tally all = groups_.totals[measure].of(0);
    const Knowledge of_all = maker_->knowledge(measure, {}, maker_->unsampled_count({}));
    const Total whole = Estimator::total_of(all, of_all.unsampled);
    if (all.range.low < 0 || (of_all.values.low < 0 && whole.negative.largest > 0)) {
      answer_.notes.push_back(fmt::format("{} has no shares, because {} negative.", answer_.aggregates[measure],
                                          all.range.low < 0 ? "some values are" : "values may be"));
      return;
    }
    const Interval total = denominator(measure, of_all);
    const double size = total.estimate.value_or(0);
    if (!(size > 0) || std::isinf(size)) return;
    maker_->wholes[measure] = {total, whole};
    // The bound on all shares together is for groups that divide the base nodes among them.
    if (groups_.overlap) return;
    const double groups = groups_.keys.size() + (answer_.unseen ? unseen_groups_ + 1 : 0);
    const bool weighted = plan_.measures[measure].aggregate.kind != Aggregate::count;
    const bool all_exact = total.exact && columns_[measure].exact;
    const double bound =
        all_exact ? 0 : l1_bound(groups, whole.estimate() / whole.positive.largest, answer_.confidence, weighted);
    answer_.l1_bound = std::max(answer_.l1_bound.value_or(0), bound);
  }

  [[nodiscard]] std::vector<double> corrections_for_rank(const std::vector<GroupId>& order) const {
    if (!plan_.sort_by || plan_.dimensions.empty()) return std::vector<double>(order.size(), 1);
    const auto bounds_of = [&](const Row& row) {
      const Value& value = row.values[*plan_.sort_by];
      return plan_.query.ascending ? mirrored_bounds(value) : bounds_for_ranking(value);
    };
    std::vector<Range> plain;
    plain.reserve(order.size());
    for (const GroupId group : order) plain.push_back(bounds_of(estimated_rows_[group]));
    return rank_corrections(
        plain, answer_.unseen ? UnlistedRows{unseen_groups_, bounds_of(*answer_.unseen).high} : UnlistedRows{});
  }

  void add_estimated_rows(const std::vector<GroupId>& order, const Truths& listed) {
    const std::vector<double> corrections = corrections_for_rank(order);
    // Those past the limit need no final bounds, unless `--error` judges them.
    const std::size_t shown = plan_.query.error ? SIZE_MAX : plan_.query.limit.value_or(SIZE_MAX);
    for (std::size_t i = 0; i < order.size(); ++i) {
      const GroupId group = order[i];
      if (listed[group] == 0) continue;
      const bool counts = answer_.rows.size() < shown;
      Row& row = answer_.rows.emplace_back(std::move(estimated_rows_[group]));
      const bool is_corrected = counts && corrections[i] != 1 && !row.values[plan_.sort_by.value_or(0)].exact;
      if (is_corrected) row = maker_->row_of(group, corrections[i]);
      maker_->add_shares(row, group, is_corrected ? corrections[i] : 1, counts);
    }
  }

  void add_exact_rows(std::vector<GroupId> order) {
    const std::size_t page = plan_.query.page_rows > 0 ? plan_.query.page_rows : order.size();
    const bool has_more = page < order.size();
    const auto rows_from = [maker = maker_, page,
                            all = std::make_shared<const std::vector<GroupId>>(std::move(order))](std::size_t first) {
      std::vector<Row> rows;
      for (std::size_t i = first; i < all->size() && rows.size() < page; ++i)
        maker->add_shares(rows.emplace_back(maker->row_of((*all)[i])), (*all)[i], 1, true);
      return rows;
    };
    answer_.rows = rows_from(0);
    if (has_more) answer_.rows_from = rows_from;
  }

  void add_densities() {
    const auto elements = static_cast<double>(reach_.outline.summary.elements());
    const auto of_all = [&](std::optional<double> part) { return part ? std::optional(*part / elements) : part; };
    for (std::size_t i = 0; i < plan_.measures.size(); ++i) {
      if (plan_.measures[i].aggregate.kind != Aggregate::count || elements == 0) continue;
      Value& count = answer_.rows[0].values[i];
      count.density = {of_all(count.estimate), of_all(count.low), of_all(count.high), count.exact};
    }
  }

  const Reach& reach_;
  std::shared_ptr<RowMaker> maker_;
  const QueryPlan& plan_;
  Groups& groups_;
  const std::optional<SummaryBounds>& summary_bounds_;
  const bool is_sample_;
  std::vector<Column> columns_;
  std::vector<Row> estimated_rows_;  ///< By group. They take long to make, and a sample has few.
  double unseen_groups_ = 0;         ///< An estimate.
  Answer answer_;
};

}  // namespace

Answer tabulate(const Reach& reach, Groups groups, const UnsampledWeight* unsampled) {
  groups.error.rethrow();
  if (groups.too_many) {
    fail(Fault::unanswerable,
         "an exact answer would hold more than {} groups and values; with --exact there is no such limit",
         with_commas(groups.most_kept));
  }
  Answer answer = Tabulator(reach, std::move(groups), unsampled).run();
  invariant(unsampled != nullptr || answer.exact, "an answer from every unit is exact");
  return answer;
}

Answer limited(Answer answer, const Query& query) {
  if (query.limit && *query.limit < answer.rows.size()) answer.rows.resize(*query.limit);
  return answer;
}

}  // namespace statsreduce
