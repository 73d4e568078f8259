#pragma once

#include <span>
#include <string>
#include <vector>

namespace statsreduce {

/// The names on the way to a field, from the base down. There is at least one.
using Labels = std::vector<std::string>;

/// Names each field by as few of its last labels as tell it from the others, joined by `_`, and if none do by a number
/// too. Names differ in more than case, as some databases demand.
std::vector<std::string> shortest_unique_names(std::span<const Labels> fields);

}  // namespace statsreduce
