#include "structure/shapes.hpp"

#include "base/fail.hpp"
#include "outline/dropped.hpp"
#include "tree/node_trees.hpp"
#include "xml/decode.hpp"
#include "xpath/expression.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kMostDiscrete = 256;
constexpr std::size_t kLongestDiscrete = 64;
constexpr std::size_t kSurelyDiscrete = 3;

std::string field_name(std::string_view element, std::string_view field, std::string_view key) {
  return fmt::format("{} {} {}", element, field, key);
}

std::string label_value(std::string_view value) {
  if (value.find_first_of("(),[]\"\\") == std::string_view::npos) return std::string(value);
  std::string quoted = "\"";
  for (const char c : value) quoted.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
  return quoted + '"';
}

/// `country=U.K.` for an element whose text, or only attribute, is discrete; else as in `order[channel=web]`.
std::string label_of(std::string_view xml, const DiscreteFields& discrete) {
  const Markup tag = next_markup(xml, 0);
  if (!tag) fail(Fault::input, "the sketch is damaged: a sampled node has no tag");
  std::map<std::string_view, std::string> values;  // the order of attributes means nothing
  std::string key;
  std::string scratch;
  std::size_t attributes = 0;
  const auto add = [&](std::string_view name, std::string_view field, std::string_view raw, Quoting quoting) {
    const std::string_view value = trim(decode(raw, quoting, scratch));
    const bool keyed = field.empty() || is_value_attribute(field);
    if (!value.empty() && discrete.has(tag.name(), field, keyed ? key : "")) values[name] = label_value(value);
    key = is_key_attribute(field) ? keyed_name(field, value) : "";
  };
  for_each_attribute(tag.bytes, [&](std::string_view name, std::string_view raw) {
    const std::string field = '@' + std::string(name);
    if (is_namespace_declaration(field)) return;
    ++attributes;
    add(name, field, raw, Quoting::attribute);
  });
  add("", "", xml.substr(tag.end), Quoting::content);
  std::string label(tag.name());
  for (const auto& [name, value] : values) {
    const bool is_all = attributes == 1 && values.size() == 1 && (name == "name" || name == "value");
    if (!name.empty()) label += is_all ? '=' + value : fmt::format("[{}={}]", name, value);
  }
  return values.contains("") ? label + '=' + values[""] : label;
}

void append_shape(std::string& shape, const std::array<std::string_view, 32>& slots, unsigned slot, unsigned k,
                  const DiscreteFields& discrete) {
  const auto is_there = [&](unsigned other) { return Neighbourhood::distance(other) <= k && !slots[other].empty(); };
  shape += label_of(slots[slot], discrete);
  const unsigned first_child = 2 * slot;
  const unsigned next_sibling = 2 * slot + 1;
  if (is_there(first_child)) {
    shape += '(';
    append_shape(shape, slots, first_child, k, discrete);
    shape += ')';
  }
  if (is_there(next_sibling)) {
    shape += ", ";
    append_shape(shape, slots, next_sibling, k, discrete);
  }
}

}  // namespace

void DiscreteFields::add(const PathNode& summary) {
  const auto add_field = [&](std::string_view element, std::string_view field, const PathNode& node) {
    fields_[field_name(element, field, "")].merge(node.unkeyed);
    for (const auto& [key, stats] : node.keyed) fields_[field_name(element, field, key)].merge(stats);
  };
  for (const auto& [name, element] : summary.children) {
    if (name.starts_with('@')) continue;
    add_field(name, "", element);
    for (const auto& [attribute, node] : element.children) {
      if (attribute.starts_with('@')) add_field(name, attribute, node);
    }
    add(element);
  }
}

bool DiscreteFields::has(std::string_view element, std::string_view field, std::string_view key) const {
  const auto [decision, undecided] = decided_.try_emplace(field_name(element, field, key));
  if (const auto found = undecided ? fields_.find(decision->first) : fields_.end(); found != fields_.end()) {
    const FieldStats& stats = found->second;
    const std::size_t values = stats.values.counts.size();
    decision->second = !stats.values.many && stats.texts > 0 && stats.longest <= kLongestDiscrete &&
                       values <= kMostDiscrete && (2 * values <= stats.count() || values <= kSurelyDiscrete);
  }
  return decision->second;
}

LabelledSample label_nodes(const SketchData& sketch, const DiscreteFields& discrete, unsigned k,
                           const std::string& root) {
  if (k > sketch.options.depth || sketch.nodes->capacity == 0) {
    fail(Fault::unanswerable,
         "this sketch has {} of radius {}, and -k {} needs more. Sketch the XML again with --nodes and -k",
         count_of(sketch.nodes->capacity, "sampled node"), sketch.options.depth, k);
  }
  LabelledSample sample{.sampled = sketch.nodes->kept.entries().size(), .population = sketch.summary.elements()};
  TextMap<std::uint32_t> numbers;
  for (const PlacedNode& placed : place_nodes(sketch)) {
    if (!root.empty() && !name_matches(root, std::string_view(placed.path).substr(placed.path.rfind('/') + 1)))
      continue;
    std::string shape;
    append_shape(shape, placed.node->neighbourhood.by_slot(), 1, k, discrete);
    const auto [number, added] = numbers.try_emplace(shape, numbers.size());
    if (added) sample.labels.push_back(std::move(shape));
    sample.occurrences.push_back({number->second, placed.begin, placed.end});
  }
  return sample;
}

}  // namespace statsreduce
