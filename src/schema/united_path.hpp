#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "outline/summary.hpp"

namespace statsreduce {

/// The paths that have the same names below several bases, seen as one.
struct UnitedPath {
  std::string_view name;  ///< As written; `@name` for an attribute.
  std::vector<const PathNode*> nodes;
  bool may_repeat = false;            ///< In one parent.
  bool shares_local_name = false;     ///< With a sibling of another prefix.
  bool has_element_namesake = false;  ///< It is `@id`, and `id` is a sibling.

  [[nodiscard]] bool is_attribute() const { return name.starts_with('@'); }
  [[nodiscard]] bool is_pool() const { return name == kPool; }
  /// Without the `@`.
  [[nodiscard]] std::string_view written_name() const { return name.substr(is_attribute() ? 1 : 0); }

  /// The sum of a count, such as `&PathNode::branches`.
  [[nodiscard]] std::uint64_t total(std::uint64_t PathNode::*count) const;
  [[nodiscard]] std::uint64_t count() const { return total(&PathNode::count); }
  [[nodiscard]] bool any(bool PathNode::*fact) const;
  /// All of its values, whatever their key.
  [[nodiscard]] FieldStats field() const;

  /// Attributes first, and each kind in the order of the data. Namespace declarations are none.
  [[nodiscard]] std::vector<UnitedPath> children() const;
};

}  // namespace statsreduce
