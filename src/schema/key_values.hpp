#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "schema/united_path.hpp"

namespace statsreduce {

/// A child that says which field it is: `<tag k="a" v="b"/>`, or `<field name="a">b</field>`.
struct KeyValues {
  struct Key {
    std::string text;
    FieldStats values;  ///< The type is safe; the count leaves out blank ones.
  };

  UnitedPath key;                   ///< An attribute.
  std::optional<UnitedPath> value;  ///< An attribute; none if the value is the child's text.
  std::vector<Key> commonest;       ///< At most `kMostKeyColumns`, the commonest first.
  bool has_other_keys = false;
};

/// Nothing if `element` is no such child. `children` are its own, and `parents` is how many parents it could have.
std::optional<KeyValues> key_values_of(const UnitedPath& element, std::span<const UnitedPath> children,
                                       std::uint64_t parents);

}  // namespace statsreduce
