#include "query/leverage.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kMostFields = 256;

}  // namespace

Leverage::Leverage(const QueryPlan& plan, const SketchData& sketch, const PathIndex& index, Reach& reach,
                   Evidence evidence)
    : plan_(plan),
      sketch_(sketch),
      features_(sketch.records.features()),
      index_(index),
      reach_(reach),
      grafted_(!sketch.leaves.empty()) {
  dimensions_.resize(plan.dimensions.size());
  by_parts_.assign(plan.measures.size(), {kInfinity, kInfinity, kInfinity});
  if (evidence == Evidence::nodes) base_ = count_leverage(sketch.nodes.kept.threshold());
  if (evidence != Evidence::records || sketch.records.is_whole()) return;

  std::vector<PathId> above;
  for (const Place& place : reach.base.places) {
    base_in_records_ = base_in_records_ && place.path != 0 && index[place.path].node->containers == 0;
    std::erase_if(above, [&](PathId ancestor) { return !index.is_at_or_below(place.path, ancestor); });
    above.push_back(place.path);
    nesting_ = std::max(nesting_, index[place.path].is_pool() ? static_cast<double>(sketch.most_elements)
                                                              : static_cast<double>(above.size()));
  }
  base_ = of_nodes(reach.base.places);
  use_base_predicates();
  for (std::size_t i = 0; i < dimensions_.size(); ++i) {
    if (const auto field = FieldDimension::of(plan.dimensions[i])) dimensions_[i] = value_features(*field);
  }
  for (std::size_t i = 0; i < by_parts_.size(); ++i) {
    const Expression* path = plan.measures[i].nodes_in_parts();
    const Facts& parts = path != nullptr ? reach.parts[i] : reach.measures[i];
    if (base_in_records_ && plan.measures[i].expression.stays_below()) path = &plan.measures[i].expression;
    if (path == nullptr) continue;
    const bool deep = path->contains([](const Expression& part) {
      return part.operation == Operation::union_of || std::ranges::any_of(part.steps, [](const PathStep& step) {
               return step.axis == Axis::descendant || step.axis == Axis::descendant_or_self;
             });
    });
    const double shared_by = deep ? nesting_ : 1;
    const double nodes = times(shared_by, of_nodes(parts.places));
    if (plan.measures[i].expression.operation == Operation::count) {
      by_parts_[i] = {kInfinity, nodes, 0};
      continue;
    }
    const double magnitudes = times(shared_by, of_magnitudes(parts.places));
    by_parts_[i] = {path == &plan.measures[i].expression ? nodes : kInfinity,
                    std::min(magnitudes, times(std::max(parts.high, 0.0), nodes)),
                    std::min(magnitudes, times(std::max(-parts.low, 0.0), nodes))};
  }
}

bool Leverage::is_once_per_unit(PathId path) const {
  for (; path != 0; path = index_[path].parent) {
    const PathNode& node = *index_[path].node;
    if (index_[path].is_pool()) return false;
    if (node.records + node.containers == node.count) return true;
    if (index_.may_repeat(path, index_[path].parent)) return false;
  }
  return true;
}

/// The least of three bounds: by the paths' own features, by the feature of all elements, and by the uniform one.
double Leverage::of_nodes(const Places& places) const {
  double by_paths = 0;
  double per_unit = 0;
  bool unit_roots = true;
  std::set<std::string_view> names;  // an element has at most one attribute of each name
  const auto most = static_cast<double>(sketch_.most_elements);
  for (const Place& place : places) {
    const PathIndex::Entry& entry = index_[place.path];
    if (entry.is_pool()) names.insert({"@", "@@"});
    names.insert(entry.is_attribute() ? entry.name : "");
    if (place.text) names.insert({"text", "tail"});
    double threshold = place.text || place.path == 0 || entry.is_pool() ? kInfinity : 0;
    for (const std::uint64_t hash : index_.hashes_within_files(place.path, grafted_))
      threshold = std::max(threshold, features_.path_threshold(hash));
    by_paths += count_leverage(threshold);
    per_unit += !place.text && is_once_per_unit(place.path) ? 1 : kInfinity;
    unit_roots = unit_roots && !place.text && entry.node->records + entry.node->containers == entry.node->count;
  }
  const auto per_element = static_cast<double>(names.size());
  per_unit = unit_roots ? 1 : std::min(per_unit, per_element * most);
  return std::min({by_paths, times(per_element, count_leverage(features_.elements_threshold())),
                   times(per_unit, count_leverage(features_.uniform_threshold()))});
}

double Leverage::of_magnitudes(const Places& places) const {
  double total = 0;
  for (const Place& place : places) {
    const auto fields = field_ids_at(index_, place, grafted_);
    bool exact = true;
    if (!fields || reads_other_numbers(field_at(index_, place, exact), plan_.number_rule())) return kInfinity;
    for (const FieldId field : *fields) total += features_.numeric_threshold(field);
  }
  return total;
}

std::optional<Leverage::ValueFeatures> Leverage::value_features(const FieldDimension& dimension) {
  if (!base_in_records_ || (dimension.characters != SIZE_MAX && dimension.characters != 7)) return std::nullopt;
  ValueFeatures features{{}, dimension.characters == 7};
  for (const Place& place : reach_.follow(*dimension.path, reach_.base.places).places) {
    const auto fields = field_ids_at(index_, place, grafted_);
    if (!fields || place.text || features.fields.size() + fields->size() > kMostFields) return std::nullopt;
    if (bool exact = true;
        features.months && field_at(index_, place, exact).dates != field_at(index_, place, exact).count())
      return std::nullopt;
    features.fields.insert(features.fields.end(), fields->begin(), fields->end());
  }
  return features;
}

/// Each base node of the group has an occurrence of the value below it, in its own unit.
double Leverage::of_value(const ValueFeatures& features, std::string_view value) const {
  if (value.empty()) return kInfinity;
  double total = 0;
  for (const FieldId field : features.fields)
    total += count_leverage(features_.value_threshold(field, features.months, value));
  return total * nesting_;
}

double Leverage::of_equality(const Equality& equality) {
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
void Leverage::use_base_predicates() {
  if (plan_.base.operation != Operation::path || plan_.base.steps.empty() || !base_in_records_) return;
  for (const Expression* condition : conjuncts_of(plan_.base.steps.back())) {
    const auto equality = as_equality(*condition);
    const Expression& path = equality ? *equality->path : *condition;
    if (!path.goes_down()) continue;
    base_ = std::min(base_, times(nesting_, of_nodes(reach_.follow(path, reach_.base.places).places)));
    if (equality) base_ = std::min(base_, of_equality(*equality));
  }
}

double Leverage::of_count(GroupKey key) const {
  double least = base_;
  for (std::size_t i = 0; i < key.size() && least > 0; ++i) {
    if (const auto& features = dimensions_[i]) least = std::min(least, of_value(*features, key[i]));
  }
  return least;
}

Leverage::OfMeasure Leverage::of_measure(std::size_t measure, double of_count) const {
  const Facts& sure = reach_.measures[measure];
  const Facts& likely = reach_.likely_measures[measure];
  const Expression* parts = plan_.measures[measure].nodes_in_parts();
  const OfMeasure& by_parts = by_parts_[measure];
  const double values = times(likely.most, of_count);
  // Below a container there are units that have values and no base node.
  if (parts != nullptr && !base_in_records_) {
    return {parts == &plan_.measures[measure].expression ? by_parts.values : values, by_parts.positive,
            by_parts.negative};
  }
  // An allowance of 0 would be a claim of certainty.
  const auto side = [&](double likely_size, double sure_size) {
    return times(likely_size > 0 ? likely_size : std::max(sure_size, 0.0), values);
  };
  return {std::min(by_parts.values, values), std::min(by_parts.positive, side(likely.high, sure.high)),
          std::min(by_parts.negative, side(-likely.low, -sure.low))};
}

}  // namespace statsreduce
