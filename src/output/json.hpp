#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "base/number.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

using Json = nlohmann::ordered_json;

/// Null for nothing; a whole number without a point.
Json to_json(std::optional<double> number);
inline Json to_json(double number) { return to_json(std::optional(number)); }
/// With all the digits of a wide integer.
Json to_json(Number number);
Json to_json(const Interval& interval);

/// On one line, with escapes for the characters that a terminal would obey.
std::string compact(const Json& json);

/// One line for each item of a top-level list, so that large results stay readable and greppable.
std::string render_json(const Json& json);

}  // namespace statsreduce
