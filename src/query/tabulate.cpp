#include "query/tabulate.hpp"

#include "query/estimator.hpp"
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

bool is_exact(const Value& value) {
  return value.dates ? value.dates->low == value.dates->estimate && value.dates->high == value.dates->estimate
                     : value.is_exact();
}

/// Numbers in their order, then text, then the null group.
auto key_order(const Row& row) {
  std::vector<std::tuple<int, double, std::string>> order;
  for (const std::optional<std::string>& part : row.key) {
    const Reading reading = part ? read_value(*part) : Reading{};
    order.emplace_back(reading.kind == ValueKind::number ? 0 : 1 + (part ? 0 : 1),
                       reading.kind == ValueKind::number ? reading.number : 0, part.value_or(""));
  }
  return order;
}

void sort_rows(std::vector<Row>& rows, std::optional<std::size_t> column) {
  std::vector<std::pair<decltype(key_order(rows[0])), Row>> keyed;
  keyed.reserve(rows.size());
  for (Row& row : rows) {
    auto order = key_order(row);
    keyed.emplace_back(std::move(order), std::move(row));
  }
  std::ranges::sort(keyed, [&](const auto& one, const auto& other) {
    if (column) {
      const Value& left = one.second.values[*column];
      const Value& right = other.second.values[*column];
      if (left.estimate != right.estimate) return left.estimate > right.estimate;
      const auto date = [](const Value& value) { return value.dates ? std::string_view(value.dates->estimate) : ""; };
      if (date(left) != date(right)) return date(left) > date(right);
    }
    return one.first < other.first;
  });
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = std::move(keyed[i].second);
}

class Tabulator {
 public:
  Tabulator(const QueryPlan& plan, const SketchData& sketch, const PathIndex& index, Reach& reach, Evidence evidence,
            Groups groups, bool complete)
      : plan_(plan),
        sketch_(sketch),
        reach_(reach),
        groups_(std::move(groups)),
        estimator_(plan.query.confidence, plan.number_rule()) {
    if (complete) return;
    leverage_.emplace(plan, sketch, index, reach, evidence);
    certainties_.emplace(plan, index, reach);
  }

  Answer run() && {
    answer_.dimensions = plan_.query.by;
    answer_.confidence = plan_.query.confidence;
    answer_.left_out = sketch_.left_out;
    for (const Measure& measure : plan_.measures) answer_.aggregates.push_back(measure.aggregate.name());
    groups_.totals.resize(plan_.measures.size());
    for (std::size_t i = 0; i < plan_.measures.size(); ++i)
      wholes_.push_back(Estimator::total_of(groups_.totals[i], setting(i, {}, of_count({})).leverage));
    answer_.missing.resize(plan_.measures.size());
    add_known_groups();
    for (auto& [key, group] : groups_.by_key)
      answer_.rows.push_back(row_of(key_parts(key, plan_.dimensions.size()), group));
    bound_unseen_groups();
    answer_.exact = !answer_.unseen && std::ranges::all_of(answer_.rows, [](const Row& row) {
      return std::ranges::all_of(row.values, is_exact);
    });
    answer_.groups = answer_.rows.size();
    finish_shares();
    add_density();
    sort_rows(answer_.rows, plan_.sort_by);
    return std::move(answer_);
  }

 private:
  [[nodiscard]] double of_count(GroupKey key) const { return leverage_ ? leverage_->of_count(key) : 0; }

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

  Row row_of(GroupKey key, Group& group) {
    Row row{{}, group.support};
    for (const std::string_view part : key)
      row.key.push_back(part.empty() ? std::nullopt : std::optional<std::string>(part));
    group.tallies.resize(plan_.measures.size());
    const double base_leverage = of_count(key);
    for (std::size_t i = 0; i < plan_.measures.size(); ++i) {
      const Setting known = setting(i, key, base_leverage);
      Value& value = row.values.emplace_back(estimator_.estimate(plan_.measures[i], group.tallies[i], known));
      answer_.missing[i] += value.missing.value_or(0);
      if (has_shares(i) && !key.empty())
        value.share = estimator_.share(group.tallies[i], known.leverage, groups_.totals[i], wholes_[i]);
    }
    row.thin = group.support <= kThinSupport && !std::ranges::all_of(row.values, is_exact);
    return row;
  }

  [[nodiscard]] bool has_shares(std::size_t measure) const {
    const Tally& all = groups_.totals[measure];
    return plan_.measures[measure].aggregate.kind <= Aggregate::sum && all.range.low >= 0 &&
           wholes_[measure].estimate() > 0 &&
           (!leverage_ || reach_.measures[measure].low >= 0 || wholes_[measure].negative.largest == 0);
  }

  void bound_unseen_groups() {
    if (plan_.dimensions.empty() || !certainties_) return;
    double leverage = of_count({});
    if (const Certainties::Counts* known = certainties_->all_groups()) {
      if (known->exact) return;
      double listed = groups_.by_key.contains(std::string_view("\0", 1)) ? 0 : leverage;
      for (const auto& [value, count] : known->by_value) {
        if (!groups_.by_key.contains(value + '\0'))
          listed = std::max(listed, of_count(std::array{std::string_view(value)}));
      }
      leverage = listed;
    }
    if (leverage == 0) return;
    Row& unseen = answer_.unseen.emplace();
    for (std::size_t i = 0; i < plan_.measures.size(); ++i) {
      Tally nothing;
      unseen.values.push_back(estimator_.estimate(plan_.measures[i], nothing, setting(i, {}, leverage)));
      unseen.values.back().missing.reset();
    }
  }

  void finish_shares() {
    for (std::size_t i = 0; i < plan_.measures.size() && !plan_.dimensions.empty(); ++i) {
      const bool counts = plan_.measures[i].aggregate.kind == Aggregate::count;
      const bool all_exact = !answer_.unseen && std::ranges::all_of(answer_.rows, [&](const Row& row) {
        return row.values[i].is_exact();
      });
      if (!has_shares(i) && !(counts && all_exact)) continue;
      if (!all_exact) {
        const auto groups = static_cast<double>(answer_.rows.size() + (answer_.unseen ? 1 : 0));
        const double units = wholes_[i].estimate() / wholes_[i].positive.largest;
        answer_.l1_bound = std::max(answer_.l1_bound.value_or(0), l1_bound(groups, units, answer_.confidence, !counts));
        continue;
      }
      PreciseSum total;
      for (const Row& row : answer_.rows) total.add(row.values[i].estimate.value_or(0));
      for (Row& row : answer_.rows)
        row.values[i].share = Interval::exactly(row.values[i].estimate.value_or(0) / total.value());
      answer_.l1_bound = answer_.l1_bound.value_or(0);
    }
    if (answer_.exact) answer_.l1_bound = 0;
  }

  void add_density() {
    const auto elements = static_cast<double>(sketch_.summary.elements());
    for (std::size_t i = 0; i < plan_.measures.size() && plan_.dimensions.empty() && elements > 0; ++i) {
      Value& count = answer_.rows[0].values[i];
      const auto of_all = [&](std::optional<double> part) { return part ? std::optional(*part / elements) : part; };
      if (plan_.measures[i].aggregate.kind == Aggregate::count)
        count.density = {of_all(count.estimate), of_all(count.low), of_all(count.high)};
    }
  }

  const QueryPlan& plan_;
  const SketchData& sketch_;
  Reach& reach_;
  Groups groups_;
  Estimator estimator_;
  std::optional<Leverage> leverage_;
  std::optional<Certainties> certainties_;
  std::vector<Total> wholes_;
  Answer answer_;
};

}  // namespace

Answer tabulate(const QueryPlan& plan, const SketchData& sketch, const PathIndex& index, Reach& reach,
                Evidence evidence, Groups groups, bool complete) {
  if (!groups.error.empty()) throw Error(static_cast<Fault>(groups.fault), groups.error);
  return Tabulator(plan, sketch, index, reach, evidence, std::move(groups), complete).run();
}

}  // namespace statsreduce
