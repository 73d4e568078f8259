#pragma once

#include <string>
#include <vector>

#include "statsreduce/description.hpp"

// What the text of `describe` and the page of `report` have in common.

namespace statsreduce {

/// A field's kind, range and commonest values, on one line.
std::string field_line(const FieldDescription& field);

/// What is worth knowing of a path beside its count, on one line.
std::string remarks_on(const PathDescription& path);

/// The commonest keys. Where there are many, those that occur once are left out.
std::vector<const PathDescription::Keyed*> commonest_keys(const PathDescription& path, std::size_t most);

}  // namespace statsreduce
