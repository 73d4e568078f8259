#pragma once

#include <string>

#include "output/style.hpp"
#include "query/description.hpp"

namespace statsreduce {

/// `source` is what to write after `statsreduce query` in the suggestions. With `all`, nothing is left out for length.
std::string render_description(const SketchData& sketch, const std::string& source, const Style& style, bool all);

/// A field's kind, range and commonest values, on one line.
std::string field_line(const FieldStats& field);

/// What is worth knowing of a path beside its count, on one line.
std::string remarks_on(const FoldedPath& path);

/// The collection's size, and how much of it the sketch kept.
std::string headline(const SketchData& sketch);

}  // namespace statsreduce
