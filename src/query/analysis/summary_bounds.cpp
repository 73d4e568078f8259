#include "query/analysis/summary_bounds.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "query/analysis/distinct_count.hpp"

namespace statsreduce {
namespace {

/// Each base path is followed on its own, so very many would take long and tell little.
constexpr std::size_t kMostBasePaths = 2000;

/// The one predicate of a plain downward path, if it is on the last step and is an equality with a literal.
std::optional<Equality> sole_equality(const Expression& path) {
  if (path.operation != Operation::path || !path.arguments.empty() || path.steps.empty()) return std::nullopt;
  const auto plain = [&](const PathStep& step) {
    return is_downward(step.axis) && !step.uri && step.predicates.size() == (&step == &path.steps.back() ? 1U : 0U);
  };
  return std::ranges::all_of(path.steps, plain) ? as_equality(path.steps.back().predicates[0]) : std::nullopt;
}

}  // namespace

std::optional<FieldDimension> FieldDimension::of(const Expression& dimension) {
  if (dimension.goes_down()) return FieldDimension{&dimension};
  if (dimension.operation != Operation::substring || dimension.arguments.size() != 3 ||
      !dimension.arguments[0].goes_down())
    return std::nullopt;
  const Expression& start = dimension.arguments[1];
  const Expression& length = dimension.arguments[2];
  const bool literal = start.operation == Operation::number_literal && length.operation == Operation::number_literal;
  if (!literal || start.number != 1 || length.number < 1 || length.number > 1000) return std::nullopt;
  return FieldDimension{dimension.arguments.data(), static_cast<std::size_t>(std::lround(length.number.real()))};
}

SummaryBounds::SummaryBounds(const Reach& reach) : plan_(reach.plan), index_(reach.index), reach_(reach) {
  count_base();
  for (const Expression& dimension : plan_.dimensions) {
    const std::optional<FieldDimension> field = FieldDimension::of(dimension);
    std::optional<Counts>& counts =
        counts_.emplace_back(field ? count_by_field(*field, reach.base) : count_by_name(dimension));
    if (!counts) continue;
    double listed = 0;
    for (const auto& [value, count] : counts->by_value) listed += count;
    counts->exact = counts->exact && base_count_.is_point();
    if (counts->exact && listed < base_count_.high) counts->by_value[""] = base_count_.high - listed;
  }
  for (const Measure& measure : plan_.measures) fields_.push_back(field_of(measure));
}

void SummaryBounds::count_base() {
  const Facts& base = reach_.base;
  if (std::ranges::any_of(base.places, [&](const Place& place) {
        return place.text || place.path == 0 || index_[place.path].is_pool();
      }))
    return;
  base_count_.high = 0;
  for (const Place& place : base.places) base_count_.high += static_cast<double>(index_[place.path].node->count);
  if (!base.filtered) base_count_.low = base_count_.high;
  base_is_listed_ = base.places.size() <= kMostBasePaths;

  // `//order[@channel = 'web']` counts as the group `web` of `//order` by `@channel`.
  const auto equality = sole_equality(plan_.base);
  if (!equality || equality->literal.empty() || !equality->path->goes_down()) return;
  Facts all = base;
  all.filtered = false;
  for (Place& place : all.places) place.key.clear();
  const std::optional<Counts> counts = count_by_field({equality->path}, all);
  selected_by_key_ = std::ranges::none_of(base.places, &std::string::empty, &Place::key);
  if (!counts) return;
  double equal = 0;
  for (const auto& [value, count] : counts->by_value) {
    if (equality->holds_for(value)) equal += count;
  }
  base_count_.high = std::min(base_count_.high, equal);
  if (counts->exact) base_count_.low = base_count_.high;
}

std::optional<SummaryBounds::Counts> SummaryBounds::count_by_field(const FieldDimension& dimension,
                                                                   const Facts& base) const {
  if (!base_is_listed_) return std::nullopt;
  Counts counts;
  for (const Place& from : base.places) {
    const Facts found = reach_.follow(*dimension.path, {from});
    counts.exact = counts.exact && !found.filtered && found.most <= 1 && found.places.size() <= 1;
    for (const Place& place : found.places) {
      if (place.text || place.path == 0 || index_[place.path].node->branches > 0 || index_[place.path].is_pool())
        return std::nullopt;
      const FieldStats field = field_at(index_, place, counts.exact);
      if (base.filtered && !(selected_by_key_ && place.key == from.key)) counts.exact = false;
      const bool by_month = field.values.many && dimension.characters <= 7 && field.dates == field.count();
      const ValueCounts& values = by_month ? field.months : field.values;
      if (values.many) return std::nullopt;
      for (const auto& [value, count] : values.counts)
        counts.by_value[std::string(trim(leading_characters(value, dimension.characters)))] +=
            static_cast<double>(count);
    }
  }
  return counts;
}

std::optional<SummaryBounds::Counts> SummaryBounds::count_by_name(const Expression& dimension) const {
  if (!base_is_listed_ || (dimension.operation != Operation::name && dimension.operation != Operation::local_name))
    return std::nullopt;
  const bool of_itself = dimension.arguments[0].is_bare_step(Axis::self);
  if (!of_itself && !dimension.arguments[0].is_bare_step(Axis::parent)) return std::nullopt;
  Counts counts{{}, !reach_.base.filtered};
  for (const Place& place : reach_.base.places) {
    std::string_view name = index_[of_itself ? place.path : index_[place.path].parent].name;
    if (name.starts_with('@')) name.remove_prefix(1);
    if (dimension.operation == Operation::local_name) name = local_name(name);
    if (!name.empty()) counts.by_value[std::string(name)] += static_cast<double>(index_[place.path].node->count);
  }
  return counts;
}

std::optional<SummaryBounds::Field> SummaryBounds::field_of(const Measure& measure) {
  const Expression* path = measure.nodes_in_parts();
  if (path == nullptr || !base_is_listed_) return std::nullopt;
  Field field{{}, 0, plan_.dimensions.empty()};
  field.is_once_in_each_base = true;
  Places places;
  for (const Place& from : reach_.base.places) {
    const Facts found = reach_.follow(*path, {from});
    field.is_once_in_each_base &=
        !found.filtered && found.most <= 1 && found.places.size() == 1 &&
        index_[found.places[0].path].node->unkeyed.numbers.count == index_[from.path].node->count;
    places.insert(places.end(), found.places.begin(), found.places.end());
    for (const Place& place : found.places) {
      const PathIndex::Entry& entry = index_[place.path];
      const bool only_counted = measure.expression.operation == Operation::count;
      if (place.text || place.path == 0 || entry.is_pool() || (entry.node->branches > 0 && !only_counted))
        return std::nullopt;
      const bool keyed = selected_by_key_ && place.key == from.key && !only_counted;
      field.exact = field.exact && !found.filtered && (keyed || !reach_.base.filtered);
      if (!only_counted) field.stats.merge(field_at(index_, place, field.exact));
      field.nodes += static_cast<double>(entry.node->count);
      field.may_have_more_blanks |= keyed && entry.node->field().count() < entry.node->count;
    }
  }
  if (measure.aggregate.kind == Aggregate::distinct && field.stats.values.many && reach_.sketch != nullptr) {
    if (const std::optional<LeastHashes> values = distinct_values_at(*reach_.sketch, index_, places))
      field.distinct = count_distinct(*values, GammaIntervals(plan_.query.confidence));
  }
  if (selected_by_key_) field.nodes = field.exact ? static_cast<double>(field.stats.count()) : field.nodes;
  return field;
}

Range SummaryBounds::count(GroupKey key) const {
  if (key.empty()) return base_count_;
  Range range{0, base_count_.high};
  for (std::size_t i = 0; i < key.size(); ++i) {
    const std::optional<Counts>& counts = counts_[i];
    if (!counts || (key[i].empty() && !counts->exact)) continue;
    const auto found = counts->by_value.find(key[i]);
    range.high = std::min(range.high, found == counts->by_value.end() ? 0 : found->second);
    if (key.size() == 1 && counts->exact) range.low = range.high;
  }
  return range;
}

}  // namespace statsreduce
