#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "outline/path_index.hpp"
#include "rows/columns.hpp"

// The table that a collection is when nobody has said how, by its summary alone.

namespace statsreduce {

/// Of one table. Past that, the rarest fields are left out.
constexpr std::size_t kMostColumns = 10000;
/// Of one key/value child. The rarer keys share a column of JSON.
constexpr std::size_t kMostKeyColumns = 100;

/// What a person would call one item, whatever the size of the collection; 0 if there is none.
PathId main_record(const PathIndex& index);

/// What else a person might call an item, beside, and not within or around, those `records`. The commonest come first.
std::vector<PathId> other_records(const PathIndex& index, std::span<const PathId> records);

/// The narrowest type that holds every value of the field, but for those that are absent.
CellType type_of(const FieldStats& field);

/// How to make one JSON object of the key/value children whose keys have no columns.
struct OtherKeys {
  std::string key;                       ///< An XPath from each child.
  std::string value;                     ///< Likewise.
  std::vector<std::string> own_columns;  ///< The keys to leave out, sorted.
};

struct FieldColumn {
  NamedColumn column;
  /// An XPath from the base to the repeating child that the list is aligned with; empty for a scalar.
  std::string each;
  /// An XPath from each of those, or from the base, to the value: `.` or `a/@b`.
  std::string value;
  /// The summary cannot rule out that `value` finds a second one. Only a scalar has this.
  bool may_have_several = false;
  /// If set, the column is one text of JSON for each row, and `each` finds the key/value children.
  std::optional<OtherKeys> other_keys;
};

struct RecordSchema {
  std::vector<FieldColumn> columns;  ///< Attributes first, then as children follow each other in the data.
  std::vector<std::string> notes;    ///< Sentences on all that is left out.
  /// The columns of other keys for which this data has no need. Other data may have.
  std::vector<FieldColumn> unlisted_keys;
  /// Likewise: an XPath from the base to each element that has no column for text of its own.
  std::vector<std::string> without_text;
};

/// A column for every field of the `bases`. Fields of several bases are united by their relative path.
RecordSchema schema_of(const PathIndex& index, std::span<const PathId> bases);

}  // namespace statsreduce
