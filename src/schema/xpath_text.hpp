#pragma once

#include <string>
#include <string_view>

#include "schema/united_path.hpp"

namespace statsreduce {

/// An expression for any text, whatever quotes it holds.
std::string xpath_literal(std::string_view text);

/// A step from its parent that finds this path, and none of its siblings.
std::string xpath_step(const UnitedPath& path);

/// Either may be `.`.
std::string join_steps(std::string_view first, std::string_view second);

}  // namespace statsreduce
