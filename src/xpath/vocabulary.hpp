#pragma once

#include <optional>
#include <string_view>

#include "xpath/expression.hpp"

// The operators, functions and axes of the language, by name.

namespace statsreduce {

struct Signature {
  std::string_view name;
  Operation operation;
  Type type;
  std::size_t least = 2, most = 2;  ///< Arguments.
};

// Null if there is none of that name.
const Signature* find_operator(std::string_view written);
const Signature* find_function(std::string_view written);
const Signature* find_variable(std::string_view written);

std::optional<Axis> find_axis(std::string_view written);

}  // namespace statsreduce
