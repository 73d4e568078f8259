#include "schema/record_schema.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "schema/column_names.hpp"
#include "schema/key_values.hpp"
#include "schema/united_path.hpp"
#include "schema/xpath_text.hpp"

namespace statsreduce {
namespace {

/// The way from the base to a path.
struct Route {
  std::string each;  ///< To the repeating element on the way, if there is one.
  std::string rest = ".";
  Labels labels;

  [[nodiscard]] bool is_base() const { return labels.empty(); }
  [[nodiscard]] bool is_in_list() const { return !each.empty(); }
  [[nodiscard]] std::string whole() const { return is_in_list() ? join_steps(each, rest) : rest; }

  [[nodiscard]] Route then(std::string_view step, std::string label) const {
    Route longer{each, join_steps(rest, step), labels};
    longer.labels.push_back(std::move(label));
    return longer;
  }
  /// The same, for each of the elements that it finds.
  [[nodiscard]] Route as_list() const { return {rest, ".", labels}; }
};

/// No more of its name than tells it from its siblings.
std::string label_of(const UnitedPath& path) {
  const std::string_view name = path.shares_local_name ? path.written_name() : local_name(path.written_name());
  return std::string(path.has_element_namesake ? "@" : "").append(name);
}

Route route_to(const UnitedPath& child, const Route& parent) { return parent.then(xpath_step(child), label_of(child)); }

/// Whether it has child elements and no text beside them, as a part of a record has and inline markup has not.
bool is_structure(const UnitedPath& path) {
  return path.total(&PathNode::branches) > 0 && !path.any(&PathNode::is_mixed);
}

bool is_named_as_markup(const UnitedPath& element) {
  static const std::set<std::string_view> names{"a",      "b",    "i",    "u",        "br",        "em",
                                                "strong", "span", "sub",  "sup",      "tt",        "code",
                                                "italic", "bold", "emph", "emphasis", "underline", "math"};
  return names.contains(local_name(element.name));
}

/// A child that most of its parents have, once, is a field even if some have text beside it.
bool is_usual_field(const UnitedPath& child, const UnitedPath& parent) {
  return !child.is_attribute() && !child.is_pool() && !child.may_repeat && 2 * child.count() >= parent.count() &&
         !is_named_as_markup(child);
}

/// Whether an element's children are markup within its text, and so no fields. Stray text does not make a record so.
bool is_running_text(const UnitedPath& element, std::span<const UnitedPath> children, const Route& route) {
  const bool is_mixed = element.any(&PathNode::is_mixed);
  if (std::ranges::any_of(children, [&](const UnitedPath& child) { return is_usual_field(child, element); }))
    return false;
  if (element.field().count() > 0) return is_mixed || element.any(&PathNode::may_be_mixed);
  return is_mixed && !route.is_base() && std::ranges::none_of(children, is_structure);
}

bool has_attributes_below(const UnitedPath& element) {
  return std::ranges::any_of(
      element.children(), [](const UnitedPath& child) { return child.is_attribute() || has_attributes_below(child); });
}

class SchemaMaker {
 public:
  SchemaMaker(const PathIndex& index, std::span<const PathId> bases) {
    for (const PathId id : bases) {
      base_.nodes.push_back(index[id].node);
      const std::string_view name = index[id].name;
      if (base_.name.empty()) base_.name = name;
      base_paths_.insert(bases.size() == 1 ? index.query_text(id) : fmt::format("//{}", local_name(name)));
    }
  }

  RecordSchema make() && {
    if (base_.is_pool()) {
      note_pool({});
    } else if (!base_.nodes.empty()) {
      add_element(base_, base_.children(), {});
    }
    keep_commonest();
    std::vector<Labels> labels;
    for (const Field& field : fields_) labels.push_back(field.labels);
    std::vector<std::string> names = shortest_unique_names(labels);
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      fields_[i].column.column.name = std::move(names[i]);
      schema_.columns.push_back(std::move(fields_[i].column));
    }
    return std::move(schema_);
  }

 private:
  /// A column that has no name yet.
  struct Field {
    FieldColumn column;
    Labels labels;
    std::uint64_t count = 0;
  };

  FieldColumn& add_column(const Route& route, CellType type, std::uint64_t count) {
    const FieldColumn column{.column = {.type = {type, route.is_in_list()}}, .each = route.each, .value = route.rest};
    fields_.push_back({column, route.is_base() ? Labels{label_of(base_)} : route.labels, count});
    return fields_.back().column;
  }

  void add_element(const UnitedPath& element, std::span<const UnitedPath> children, const Route& route) {
    add_attributes(children, route);
    add_text(element, children.empty(), route);
    if (is_running_text(element, children, route)) {
      note_markup(children, route);
    } else {
      add_child_elements(element, children, route);
    }
  }

  void add_attributes(std::span<const UnitedPath> children, const Route& route) {
    for (const UnitedPath& child : children) {
      if (child.is_attribute()) add_column(route_to(child, route), type_of(child.field()), child.count());
    }
  }

  /// An element with nothing else in it is a column even if always empty, since it tells by being there.
  void add_text(const UnitedPath& element, bool is_bare, const Route& route) {
    const FieldStats field = element.field();
    if (field.count() == 0 && !is_bare && !element.any(&PathNode::is_mixed)) {
      if (element.any(&PathNode::may_be_mixed))
        note(
            "A sketch of format 1 does not know whether text stands beside child elements. Any such text is left out.");
      if (!element.any(&PathNode::may_be_mixed)) schema_.without_text.push_back(route.whole());
      return;
    }
    const bool is_leaf = element.total(&PathNode::branches) == 0;
    add_column(route, is_leaf ? type_of(field) : CellType::text, element.count());
  }

  void add_child_elements(const UnitedPath& parent, std::span<const UnitedPath> children, const Route& route) {
    for (const UnitedPath& child : children) {
      if (child.is_pool()) {
        note_pool(route);
      } else if (!child.is_attribute()) {
        add_child_element(child, parent.count(), route);
      }
    }
  }

  void add_child_element(const UnitedPath& child, std::uint64_t parents, const Route& above) {
    const Route route = route_to(child, above);
    const std::vector<UnitedPath> children = child.children();
    const std::optional<KeyValues> pairs = key_values_of(child, children, parents);
    if (child.may_repeat && above.is_in_list()) {
      note_repetition(route, pairs ? above : route);
      return;
    }
    const Route to_each = child.may_repeat ? route.as_list() : route;
    // There are no lists of JSON.
    if (!pairs || (pairs->has_other_keys && above.is_in_list())) {
      add_element(child, children, to_each);
      return;
    }
    for (const KeyValues::Key& key : pairs->commonest) add_key(child, *pairs, key, parents, route);
    add_other_keys(child, *pairs, route);
    if (!pairs->has_other_keys) {
      FieldColumn& unneeded = schema_.unlisted_keys.emplace_back(std::move(fields_.back().column));
      unneeded.each = route.whole();
      fields_.pop_back();
    }
    add_rest_of_pairs(child, children, *pairs, to_each);
  }

  static std::string step_to_value(const KeyValues& pairs) { return pairs.value ? xpath_step(*pairs.value) : "."; }

  void add_key(const UnitedPath& child, const KeyValues& pairs, const KeyValues::Key& key, std::uint64_t parents,
               const Route& to_child) {
    Route route = to_child;
    route.rest += fmt::format("[{}={}]", xpath_step(pairs.key), xpath_literal(key.text));
    const bool surely_repeats = key.values.count() > parents;
    if (surely_repeats) route = route.as_list();
    FieldColumn& column =
        add_column(route.then(step_to_value(pairs), key.text), type_of(key.values), key.values.count());
    column.may_have_several = child.may_repeat && !surely_repeats;
  }

  void add_other_keys(const UnitedPath& child, const KeyValues& pairs, const Route& to_child) {
    OtherKeys others{.key = xpath_step(pairs.key), .value = step_to_value(pairs)};
    for (const KeyValues::Key& key : pairs.commonest) others.own_columns.push_back(key.text);
    std::ranges::sort(others.own_columns);
    Route route = to_child.as_list();
    route.labels.back().insert(0, "other_");
    FieldColumn& column = add_column(route, CellType::text, child.count());
    column.column.type.is_list = false;
    column.other_keys = std::move(others);
  }

  /// What a key/value child holds beside its value, such as a unit. The key comes along, to tell whose that is.
  void add_rest_of_pairs(const UnitedPath& child, std::vector<UnitedPath> children, const KeyValues& pairs,
                         const Route& route) {
    if (!pairs.value) {
      if (children.size() > 1) add_attributes(children, route);
      add_child_elements(child, children, route);  // only a pool can be there
      return;
    }
    std::erase_if(children, [&](const UnitedPath& one) { return one.name == pairs.value->name; });
    if (children.size() > 1 || child.field().count() > 0) {
      add_element(child, children, route);
    } else {
      schema_.without_text.push_back(route.whole());
    }
  }

  void keep_commonest() {
    if (fields_.size() <= kMostColumns) return;
    note(fmt::format("Left out: the rarest {}, past the limit of {} columns; --select gets any of them.",
                     count_of(fields_.size() - kMostColumns, "field"), with_commas(kMostColumns)));
    std::vector<Field*> kept;
    for (Field& field : fields_) kept.push_back(&field);
    std::ranges::stable_sort(kept, std::greater(), &Field::count);
    kept.resize(kMostColumns);
    std::ranges::sort(kept);  // back into their order
    std::vector<Field> commonest;
    commonest.reserve(kept.size());
    for (Field* field : kept) commonest.push_back(std::move(*field));
    fields_ = std::move(commonest);
  }

  void note(const std::string& sentence) {
    if (noted_.insert(sentence).second) schema_.notes.push_back(printable(sentence));
  }

  [[nodiscard]] std::string base_option(const Route& route) const {
    std::vector<std::string> paths;
    for (const std::string& base : base_paths_) paths.push_back(join_steps(base, route.whole()));
    return "--base " + shell_word(fmt::format("{}", fmt::join(paths, " | ")));
  }

  [[nodiscard]] std::string place_of(const Route& route) const {
    return route.is_base() ? label_of(base_) : route.whole();
  }

  void note_repetition(const Route& left_out, const Route& base) {
    note(fmt::format("Left out: {}, which repeats within each {}; {} gets it.", left_out.whole(), left_out.each,
                     base_option(base)));
  }

  void note_pool(const Route& route) {
    note(fmt::format("Left out: fields below {}, past the summary's limit of {} paths; --select gets any of them.",
                     place_of(route), with_commas(kMostPaths)));
  }

  /// The text of inline markup is in its parent's column, but its attributes are not.
  void note_markup(std::span<const UnitedPath> children, const Route& route) {
    std::vector<std::string> with_attributes;
    std::vector<std::string> unusual;
    for (const UnitedPath& child : children) {
      if (child.is_pool()) {
        note_pool(route);
      } else if (has_attributes_below(child)) {
        with_attributes.push_back(label_of(child));
      } else if (!child.is_attribute() && !is_named_as_markup(child)) {
        unusual.push_back(label_of(child));
      }
    }
    if (!unusual.empty())
      note(fmt::format("The markup ({}) within the text of {} is part of that column; --select gets it apart.",
                       fmt::join(unusual, ", "), place_of(route)));
    if (with_attributes.empty()) return;
    note(fmt::format("Left out: the attributes of markup ({}) within the text of {}; --select gets them.",
                     fmt::join(with_attributes, ", "), place_of(route)));
  }

  UnitedPath base_;
  std::set<std::string> base_paths_;  ///< For `--base`.
  std::vector<Field> fields_;
  std::set<std::string> noted_;
  RecordSchema schema_;
};

}  // namespace

CellType type_of(const FieldStats& field) {
  switch (field.type) {
    case ValueType::integer:
    case ValueType::wide_integer: return CellType::integer;
    case ValueType::real: return CellType::real;
    case ValueType::boolean: return CellType::boolean;
    case ValueType::date: return CellType::date;
    case ValueType::timestamp: return CellType::timestamp;
    default: return CellType::text;
  }
}

RecordSchema schema_of(const PathIndex& index, std::span<const PathId> bases) {
  return SchemaMaker(index, bases).make();
}

}  // namespace statsreduce
