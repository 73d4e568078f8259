#include "query/analysis/unsampled_weight.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kMostFields = 256;

}  // namespace

UnsampledWeight::UnsampledWeight(const Reach& reach, const SketchData& sketch)
    : plan_(reach.plan),
      outline_(sketch),
      index_(reach.index),
      reach_(reach),
      has_inclusions_(!sketch.inclusions.empty()) {
  dimensions_.resize(plan_.dimensions.size());
  by_parts_.assign(plan_.measures.size(), {kInfinity, kInfinity, kInfinity});
  if (reach.evidence == Evidence::nodes) base_ = unsampled_count_weight(sketch.nodes->kept.threshold());
  if (reach.evidence != Evidence::records) return;
  thresholds_ = Thresholds(sketch, reach.level);
  weigh_base();
  use_base_predicates();
  for (std::size_t i = 0; i < dimensions_.size(); ++i) {
    const Expression& dimension = plan_.dimensions[i];
    if (const auto field = FieldDimension::of(dimension)) {
      dimensions_[i] = value_features(*field);
    } else if (dimension.type == Type::nodes) {
      dimensions_[i] = value_features({&dimension});
    }
  }
  for (std::size_t i = 0; i < by_parts_.size(); ++i) {
    OfMeasure& most = by_parts_[i] = weigh_parts(i);
    if (!base_in_records_ || plan_.measures[i].wanted() != Wanted::number) continue;
    const double size = of_size_by_features(plan_.measures[i].expression);
    most = {most.values, std::min(most.positive, size), std::min(most.negative, size)};
  }
}

void UnsampledWeight::weigh_base() {
  base_in_records_ =
      std::ranges::none_of(reach_.base.places, [&](const Place& place) { return is_container(index_, place); });
  nesting_ = nesting_of(reach_.base.places);
  base_ = of_nodes(reach_.base.places);
}

UnsampledWeight::OfMeasure UnsampledWeight::weigh_parts(std::size_t index) const {
  const Measure& measure = plan_.measures[index];
  const Expression* path = measure.nodes_in_parts();
  const Facts& parts = path != nullptr ? reach_.parts[index] : reach_.measures[index];
  if (base_in_records_ && measure.expression.stays_below()) path = &measure.expression;
  if (path == nullptr) return {kInfinity, kInfinity, kInfinity};
  const bool at_several_depths = path->contains([](const Expression& part) {
    return part.operation == Operation::union_of || std::ranges::any_of(part.steps, is_deep, &PathStep::axis);
  });
  const double bases_per_node = at_several_depths ? nesting_ : 1;
  const double nodes = times(bases_per_node, of_nodes(parts.places));
  if (measure.expression.operation == Operation::count) return {kInfinity, nodes, 0};
  const double magnitudes = times(bases_per_node, of_magnitudes(parts.places));
  return {measure.is_total_of_parts() ? kInfinity : nodes,
          std::min(magnitudes, times(std::max(parts.high, 0.0), nodes)),
          std::min(magnitudes, times(std::max(-parts.low, 0.0), nodes))};
}

/// How many base nodes can select one and the same node, if all are in its unit.
double UnsampledWeight::bases_for_each(const Expression& path, const Facts& found) const {
  if (path.stays_below()) return nesting_;
  return found.may_leave_unit ? kInfinity : reach_.most_in_unit(reach_.base.places);
}

/// For the sum of the magnitudes that any part of a measure gives.
double UnsampledWeight::of_size(const Expression& expression) const {
  const Facts facts = reach_.numbers_of(expression);
  return std::min(of_size_by_features(expression), times(std::max(facts.high, -facts.low), times(facts.most, base_)));
}

/// The same by the features that weigh what it reads. `price * qty` is at most the one's weight times the other's
/// largest value.
double UnsampledWeight::of_size_by_features(const Expression& expression) const {
  const std::vector<Expression>& arguments = expression.arguments;
  const auto largest = [&](std::size_t i) {
    const Facts facts = reach_.numbers_of(arguments[i]);
    return std::max(facts.high, -facts.low);
  };
  const auto of_path = [&](const Expression& path, const auto& of_places) {
    if (path.type != Type::nodes) return kInfinity;
    const Facts found = reach_.follow(path, reach_.base.places);
    // A context's value may be in a unit that is kept for certain, and still count for each discarded one.
    const double bases = bases_for_each(path, found);
    return std::isinf(bases) ? kInfinity : times(bases, of_places(found.places));
  };
  if (expression.type == Type::nodes)
    return of_path(expression, [&](const Places& places) { return of_magnitudes(places); });
  switch (expression.operation) {
    case Operation::count: return of_path(arguments[0], [&](const Places& places) { return of_nodes(places); });
    case Operation::string_length:
      // Nodes of which none holds another have together no more characters than their unit has bytes.
      return of_path(arguments[0], [&](const Places& places) {
        const double by_bytes =
            times(arguments[0].is_bare_step(Axis::self) ? 1 : nesting_of(places), thresholds_.bytes());
        return std::min(by_bytes, times(reach_.numbers_of(expression).high, of_nodes(places)));
      });
    case Operation::add:
    case Operation::subtract: return of_size(arguments[0]) + of_size(arguments[1]);
    case Operation::multiply:
      return std::min(times(of_size(arguments[0]), largest(1)), times(of_size(arguments[1]), largest(0)));
    case Operation::divide: {
      const Facts divisor = reach_.numbers_of(arguments[1]);
      const double least = std::max(divisor.low, -divisor.high);
      return least > 0 ? of_size(arguments[0]) / least : kInfinity;
    }
    case Operation::number:
    case Operation::negate:
    case Operation::absolute_value:
    case Operation::sum:
    case Operation::average:
    case Operation::minimum:
    case Operation::maximum: return arguments.size() == 1 ? of_size(arguments[0]) : kInfinity;
    default: return kInfinity;
  }
}

/// How many of those nodes one node can be at or below.
double UnsampledWeight::nesting_of(const Places& places) const {
  double most = 1;
  std::vector<PathId> above;
  for (const Place& place : places) {
    std::erase_if(above, [&](PathId ancestor) { return !index_.is_at_or_below(place.path, ancestor); });
    above.push_back(place.path);
    most = std::max(most, static_cast<double>(index_[place.path].is_pool() ? outline_.most_elements : above.size()));
  }
  return most;
}

/// The least of three bounds: by the paths' own features, by the feature of all elements, and by the uniform one.
double UnsampledWeight::of_nodes(const Places& places) const {
  double by_paths = 0;
  bool unit_roots = true;
  // An element has at most one attribute of each name, and is followed by at most two runs of text.
  std::set<std::string_view> names;
  bool has_pool = false;
  bool has_text = false;
  const auto most = static_cast<double>(outline_.most_elements);
  for (const Place& place : places) {
    const PathIndex::Entry& entry = index_[place.path];
    names.insert(entry.is_attribute() ? entry.name : "");
    has_pool = has_pool || entry.is_pool();
    has_text = has_text || place.text;
    double threshold = place.text || place.path == 0 || entry.is_pool() ? kInfinity : 0;
    for (const std::uint64_t hash : index_.hashes_within_files(place.path, has_inclusions_))
      threshold = std::max(threshold, thresholds_.path(hash));
    by_paths += unsampled_count_weight(threshold);
    unit_roots = unit_roots && !place.text && entry.node->records + entry.node->containers == entry.node->count;
  }
  const auto per_element = static_cast<double>(names.size()) + (has_pool ? 2 : 0) + (has_text ? 2 : 0);
  const double per_unit = unit_roots ? 1 : std::min(reach_.most_in_unit(places), per_element * most);
  return std::min({by_paths, times(per_element, unsampled_count_weight(thresholds_.elements())),
                   times(per_unit, unsampled_count_weight(thresholds_.uniform()))});
}

double UnsampledWeight::of_magnitudes(const Places& places) const {
  double total = 0;
  for (const Place& place : places) {
    const auto fields = field_ids_at(index_, place, has_inclusions_);
    bool exact = true;
    if (!fields || (place.text && outline_.has_remarks) ||
        reads_other_numbers(field_at(index_, place, exact), plan_.number_rule()))
      return kInfinity;
    for (const FieldId field : *fields) total += thresholds_.numeric(field);
  }
  return total;
}

std::optional<UnsampledWeight::ValueFeatures> UnsampledWeight::value_features(const FieldDimension& dimension) {
  if (!base_in_records_ || (dimension.characters != SIZE_MAX && dimension.characters != kMonthLength))
    return std::nullopt;
  const Facts found = reach_.follow(*dimension.path, reach_.base.places);
  ValueFeatures features{{}, dimension.characters == kMonthLength, bases_for_each(*dimension.path, found)};
  if (std::isinf(features.bases)) return std::nullopt;
  for (const Place& place : found.places) {
    const auto fields = field_ids_at(index_, place, has_inclusions_);
    if (!fields || place.text || features.fields.size() + fields->size() > kMostFields) return std::nullopt;
    if (bool exact = true;
        features.months && field_at(index_, place, exact).dates != field_at(index_, place, exact).count())
      return std::nullopt;
    features.fields.insert(features.fields.end(), fields->begin(), fields->end());
  }
  return features;
}

/// Each base node of the group has an occurrence of the value in its own unit.
double UnsampledWeight::of_value(const ValueFeatures& features, std::string_view value) const {
  if (value.empty()) return kInfinity;
  double total = 0;
  for (const FieldId field : features.fields)
    total += unsampled_count_weight(thresholds_.value(field, features.months, value));
  return total * features.bases;
}

double UnsampledWeight::of_equality(const Equality& equality) {
  const std::optional<ValueFeatures> features = value_features({equality.path});
  if (!features) return kInfinity;
  if (equality.by_spelling) return of_value(*features, equality.literal);
  FieldStats field;
  bool exact = true;
  for (const Place& place : reach_.follow(*equality.path, reach_.base.places).places)
    field.merge(field_at(index_, place, exact));
  if (field.values.many) return kInfinity;
  double total = 0;
  for (const auto& [value, count] : field.values.counts)
    total += equality.holds_for(value) ? of_value(*features, value) : 0;
  return total;
}

/// A base node that must have some path, or some value, is kept as surely as that is.
void UnsampledWeight::use_base_predicates() {
  if (plan_.base.operation != Operation::path || plan_.base.steps.empty() || !base_in_records_) return;
  for (const Expression& condition : plan_.base.steps.back().predicates) {
    const auto equality = as_equality(condition);
    const Expression& path = equality ? *equality->path : condition;
    if (!path.goes_down()) continue;
    base_ = std::min(base_, times(nesting_, of_nodes(reach_.follow(path, reach_.base.places).places)));
    if (equality) base_ = std::min(base_, of_equality(*equality));
  }
}

double UnsampledWeight::of_count(GroupKey key) const {
  double least = base_;
  for (std::size_t i = 0; i < key.size() && least > 0; ++i) {
    if (const auto& features = dimensions_[i]) least = std::min(least, of_value(*features, key[i]));
  }
  return least;
}

UnsampledWeight::OfMeasure UnsampledWeight::of_measure(std::size_t measure, double of_count) const {
  const Facts& sure = reach_.measures[measure];
  const Facts& likely = reach_.likely_measures[measure];
  const Expression* parts = plan_.measures[measure].nodes_in_parts();
  const OfMeasure& by_parts = by_parts_[measure];
  const double values = times(likely.most, of_count);
  // Below a container there are units that have values and no base node.
  if (parts != nullptr && !base_in_records_) {
    return {plan_.measures[measure].is_total_of_parts() ? values : by_parts.values, by_parts.positive,
            by_parts.negative};
  }
  // A weight of 0 would be a claim of certainty.
  const auto side = [&](double likely_size, double sure_size) {
    return times(likely_size > 0 ? likely_size : std::max(sure_size, 0.0), values);
  };
  return {std::min(by_parts.values, values), std::min(by_parts.positive, side(likely.high, sure.high)),
          std::min(by_parts.negative, side(-likely.low, -sure.low))};
}

}  // namespace statsreduce
