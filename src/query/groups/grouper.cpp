#include "query/groups/grouper.hpp"

#include "base/fail.hpp"

namespace statsreduce {
namespace {

/// Adds rows to the tallies of one measure.
class Tallier {
 public:
  Tallier(const Measure& measure, const Measured& found, const BaseRows& rows, const Batch& batch,
          std::uint64_t units_before)
      : found_(found),
        rows_(rows),
        batch_(batch),
        units_before_(units_before),
        is_extreme_(measure.is_extreme()),
        is_quantile_(measure.is_quantile()),
        is_spread_(measure.aggregate.kind == Aggregate::stddev),
        is_total_of_parts_(measure.is_total_of_parts()),
        needs_sum_(measure.aggregate.kind == Aggregate::sum || measure.aggregate.kind == Aggregate::avg || is_spread_) {
  }

  /// A sample's range bounds its estimates, and that of all base nodes shows whether shares make sense.
  [[gnu::always_inline]] void add(std::uint32_t row, Tallies& tallies, GroupId group, bool needs_range) const {
    const double probability = batch_.units[rows_.units[row]].probability;
    // The part of a total that another unit counts is no further value.
    const double values = is_total_of_parts_ && !rows_.is_own.empty() && rows_.is_own[row] == 0 ? 0 : 1;
    const Slice slice = found_.numbers.rows[row];
    for (std::uint32_t i = slice.begin; i < slice.end; ++i) {
      const Number number = found_.numbers.items[i];
      if (number.is_missing()) [[unlikely]] {
        add_text(found_.texts.empty() ? "" : found_.texts[i], 1 / probability, tallies, group);
        continue;
      }
      if (needs_range || is_extreme_) tallies.range[group].add(number);
      if (probability < 1) {
        add_sampled(number.real(), values, row, tallies, group);
        continue;
      }
      tallies.count[group] += values;
      if (!found_.totals.empty()) {
        tallies.sum[group].merge(found_.totals[row]);
      } else if (needs_sum_) {
        tallies.sum[group].add(number);
      }
      if (is_spread_) tallies.squares[group].add_square(number);
      if (is_quantile_) {
        tallies.values[group].push_back(number);
        ++tallies.kept_values;
      }
    }
  }

  [[nodiscard]] std::uint32_t unit_of(std::uint32_t row) const {
    return static_cast<std::uint32_t>(units_before_ + rows_.units[row]);
  }

 private:
  void add_text(std::string_view text, double weight, Tallies& tallies, GroupId group) const {
    if (text.empty()) {
      tallies.missing[group] += weight;
    } else if (is_extreme_) {
      tallies.times[group].add(text);
      tallies.dates[group] += weight;
    } else {
      tallies.add_distinct(group, text);
    }
  }

  [[gnu::always_inline]] void add_sampled(double number, double values, std::uint32_t row, Tallies& tallies,
                                          GroupId group) const {
    std::vector<Tally::Sampled>& units = tallies.sampled[group];
    if (units.empty() || units.back().unit != unit_of(row)) {
      Tally::Sampled& unit = units.emplace_back();
      unit.unit = unit_of(row);
      unit.weight = 1 / batch_.units[rows_.units[row]].probability;
    }
    units.back().sum += number;
    units.back().count += values;
    if (is_quantile_ || is_spread_) tallies.sampled_values[group].emplace_back(number, units.size() - 1);
  }

  const Measured& found_;
  const BaseRows& rows_;
  const Batch& batch_;
  const std::uint64_t units_before_;
  const bool is_extreme_, is_quantile_, is_spread_, is_total_of_parts_, needs_sum_;
};

// An exact sum is the commonest measure, so it has two loops of its own that ask nothing else.

[[gnu::always_inline]] inline void add_to_sum(std::span<const Number> numbers, Tallies& tallies, GroupId group) {
  for (const Number number : numbers) {
    if (number.is_missing()) [[unlikely]] {
      ++tallies.missing[group];
    } else {
      ++tallies.count[group];
      tallies.sum[group].add(number);
    }
  }
}

void add_to_total(const Numbers& numbers, Tallies& total) {
  ExactSum sum;
  double count = 0;
  double least = 0;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    for (const Number number : numbers[row]) {
      if (number.is_missing()) continue;
      sum.add(number);
      ++count;
      least = std::min(least, number.real());
    }
  }
  total.sum[0].merge(sum);
  total.count[0] += count;
  if (least < 0) total.range[0].add(least);  // then there are no shares
}

/// Whether there are two of which neither is below the other.
bool has_two_apart(std::span<const NodeId> nodes, const Tree& tree) {
  return std::ranges::adjacent_find(nodes, [&](NodeId one, NodeId next) { return tree.end(one) <= next; }) !=
         nodes.end();
}

}  // namespace

Grouper::Grouper(const QueryPlan& plan) : plan_(plan), converter_(plan.number_rule()), values_(plan.dimensions.size()) {
  for (const Measure& measure : plan.measures)
    groups.tallies.emplace_back().counts_only = measure.aggregate.kind == Aggregate::count;
  groups.totals = groups.tallies;
  groups.conversions.resize(plan.logs());
}

void Grouper::add(const Batch& batch) {
  std::uint64_t offset = batch.units.front().offset;
  const auto& [failed_shard, failed_offset] = groups.error.place;
  if (!groups.error.message.empty() && std::tie(failed_shard, failed_offset) <= std::tie(batch.shard->name, offset))
    return;
  try {
    with_first_error(batch, [&](const Batch& part) {
      offset = part.units.front().offset;
      add_rows(part);
    });
  } catch (const Error& error) {
    const std::string& shard = batch.shard->name;
    groups.error.merge({fmt::format("{} (met in {}, from byte {})", error.what(), printable(shard), offset),
                        static_cast<std::uint8_t>(error.fault()),
                        {shard, offset}});
  }
}

void Grouper::add_rows(const Batch& batch) {
  Evaluator evaluator(batch, converter_);
  converter_.log = groups.conversions.data();
  const BaseRows rows = base_rows(plan_, batch, evaluator, converter_);
  if (rows.units.empty()) return;
  std::map<std::size_t, Measured> measured;
  for (std::size_t i = 0; i < plan_.measures.size(); ++i) {
    if (plan_.measures[i].tallied_by != i) continue;
    converter_.log = &groups.conversions[plan_.log_of_measure(i)];
    measured[i] = measure_rows(plan_.measures[i], rows, batch, evaluator, converter_);
  }
  converter_.log = nullptr;
  check_common_steps(batch, rows.focus, evaluator);
  std::vector<Texts> dimensions;
  for (std::size_t i = 0; i < plan_.dimensions.size(); ++i) {
    converter_.log = &groups.conversions[QueryPlan::log_of_dimension(i)];
    dimensions.push_back(evaluator.texts(plan_.dimensions[i], rows.focus));
  }
  // Past the limit, evaluation goes on: whether an error comes first must not depend on the threads.
  if (groups.too_many) return;
  find_members(dimensions, rows.units.size());
  count_support(rows);
  for (const auto& [measure, found] : measured) tally(measure, found, rows, batch);
  units_before_ += batch.units.size();
  groups.check_limit();
}

void Grouper::check_common_steps(const Batch& batch, const Focus& bases, Evaluator& evaluator) const {
  std::vector<NodeId> by_both;
  for (const CommonSteps& common : plan_.common_steps) {
    const Nodes reached = evaluator.nodes(common.steps, bases);
    RowNumbers several;
    for (std::uint32_t row = 0; row < reached.size(); ++row) {
      if (reached[row].size() > 1) several.push_back(row);
    }
    if (several.empty()) continue;
    if (!common.other_steps) throw Error(Fault::usage, common.problem);
    const Nodes others = evaluator.nodes(*common.other_steps, bases.part(several));
    for (std::size_t i = 0; i < several.size(); ++i) {
      by_both.clear();
      std::ranges::set_intersection(reached[several[i]], others[i], std::back_inserter(by_both));
      const bool repeats = common.of_ancestors ? has_two_apart(by_both, batch.tree) : by_both.size() > 1;
      if (repeats) throw Error(Fault::usage, common.problem);
    }
  }
}

void Grouper::find_members(const std::vector<Texts>& dimensions, std::size_t rows) {
  members_.clear();
  if (dimensions.empty()) {
    const GroupId only = groups.keys.add("");
    for (std::uint32_t row = 0; row < rows; ++row) members_.push_back({row, only});
    return;
  }
  std::size_t first_of_row = 0;
  for (std::uint32_t row = 0; row < rows; ++row) {
    const std::size_t first_before = std::exchange(first_of_row, members_.size());
    if (dimensions.size() == 1 && dimensions[0][row].size() <= 1) {
      members_.push_back({row, groups.keys.add(dimensions[0][row].empty() ? "" : trim(dimensions[0][row][0]))});
      continue;
    }
    const auto is_as_before = [&](const Texts& values) { return values.rows[row] == values.rows[row - 1]; };
    if (row > 0 && std::ranges::all_of(dimensions, is_as_before)) {
      for (std::size_t i = first_before; i < first_of_row; ++i) members_.push_back({row, members_[i].group});
      continue;
    }
    for (std::size_t i = 0; i < dimensions.size(); ++i) {
      std::vector<std::string_view>& values = values_[i];
      values.clear();
      for (const std::string_view text : dimensions[i][row]) {
        if (!trim(text).empty()) values.push_back(trim(text));
      }
      if (values.size() > 1) {
        std::ranges::sort(values);
        values.erase(std::unique(values.begin(), values.end()), values.end());
      }
      if (values.empty()) values.emplace_back();
      groups.overlap |= values.size() > 1;
    }
    key_.clear();
    add_combinations(row, 0);
  }
}

/// The base node counts once in each combination of its dimensions' values.
void Grouper::add_combinations(std::uint32_t row, std::size_t dimension) {
  if (dimension == values_.size()) return members_.push_back({row, groups.keys.add(key_)});
  if (dimension > 0) key_ += kKeySeparator;
  const std::size_t length = key_.size();
  for (const std::string_view value : values_[dimension]) {
    key_.resize(length);
    key_ += value;
    add_combinations(row, dimension + 1);
  }
}

void Grouper::count_support(const BaseRows& rows) {
  const std::vector<std::uint32_t>& units = rows.units;
  for (const auto [row, group] : members_) {
    const bool shares_unit =
        (row > 0 && units[row - 1] == units[row]) || (row + 1 < units.size() && units[row + 1] == units[row]);
    const std::uint64_t unit = units_before_ + units[row] + 1;
    if (!shares_unit || std::exchange(last_unit_[group], unit) != unit) ++groups.support[group];
  }
}

void Grouper::tally(std::size_t measure, const Measured& found, const BaseRows& rows, const Batch& batch) {
  const Measure& asked = plan_.measures[measure];
  const Tallier tallier(asked, found, rows, batch, units_before_);
  Tallies& tallies = groups.tallies[measure];
  Tallies& totals = groups.totals[measure];
  const bool is_sample = batch.source != Batch::Source::xml;
  const bool has_shares = asked.is_total() && !plan_.dimensions.empty();
  if (tallies.counts_only && !is_sample && rows.is_own.empty()) {  // each row is a 1
    for (const Member member : members_) ++tallies.count[member.group];
    totals.count[0] += static_cast<double>(rows.units.size());
    return;
  }
  const bool is_sum = asked.aggregate.kind == Aggregate::sum || asked.aggregate.kind == Aggregate::avg;
  if (is_sum && !is_sample && rows.is_own.empty() && found.totals.empty()) {
    for (const auto [row, group] : members_) add_to_sum(found.numbers[row], tallies, group);
    if (has_shares) add_to_total(found.numbers, totals);
    return;
  }
  std::optional<std::uint32_t> row_before;
  for (const auto [row, group] : members_) {
    if (has_shares && std::exchange(row_before, row) != row) tallier.add(row, totals, 0, true);
    tallier.add(row, tallies, group, is_sample);
    if (!has_shares || !is_sample || tallies.sampled.get(group).empty()) continue;
    if (Tally::Sampled& last = tallies.sampled[group].back(); last.unit == tallier.unit_of(row))
      last.in_totals = static_cast<std::uint32_t>(totals.sampled[0].size() - 1);
  }
}

}  // namespace statsreduce
