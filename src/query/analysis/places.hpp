#pragma once

#include <optional>
#include <string>
#include <vector>

#include "outline/outline.hpp"
#include "outline/path_index.hpp"
#include "sketch/model/features.hpp"
#include "xpath/expression.hpp"

namespace statsreduce {

/// Nodes that an expression can select.
struct Place {
  PathId path = 0;
  bool text = false;  ///< The text nodes in that path.
  std::string key;    ///< As in `k=highway`, if a predicate says so.
  /// For a `<key>`, its text. For any other element, the text of the `<key>` just before it. If the query says so.
  std::string key_element;

  bool partial = false;  ///< The query may pass over some of these nodes.

  auto operator<=>(const Place&) const = default;
};
using Places = std::vector<Place>;

/// The facts about all values that `place` may have. `exact` is cleared if they also cover others.
FieldStats field_at(const PathIndex& index, const Place& place, bool& exact);

/// The fields, as features know them, that hold those values; nothing if some have no features.
std::optional<std::vector<FieldId>> field_ids_at(const PathIndex& index, const Place& place, bool has_inclusions);

/// Whether some node there is a container, or a document.
inline bool is_container(const PathIndex& index, const Place& place) {
  return place.path == 0 || index[place.path].node->containers > 0;
}

/// The most nodes of a path that one unit can hold. Only the outline of a sketch has counted them.
double most_in_one_unit(const PathIndex& index, PathId path, const Outline& outline, bool is_of_sketch);

/// Whether nodes of this path can pass the step's name test. A pool may hold any.
bool may_pass(const PathIndex& index, const PathStep& step, PathId id);

}  // namespace statsreduce
