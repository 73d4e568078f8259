#include "query/analysis/levels.hpp"

#include "sketch/model/cells.hpp"

namespace statsreduce {

Level level_of_values(const PathIndex& index, const Place& place, Wanted wanted) {
  const PathNode& node = *index[place.path].node;
  if (place.path == 0) return Level::whole;
  if (wanted == Wanted::length) return Level::facts;
  if (wanted == Wanted::text_as_written || node.branches > 0 || index[place.path].is_pool()) return Level::whole;
  bool exact = true;
  const FieldStats field = field_at(index, place, exact);
  if (std::max(field.longest, node.longest_blank) > kLongestKeptValue) return Level::whole;
  return !field.values.many || has_only_numbers_and_dates(field) ? Level::facts : Level::names;
}

Level level_of_text_nodes(const PathIndex& index, PathId path, const Outline& outline) {
  const bool is_one_node = index[path].node->branches == 0 && !index[path].is_pool() && !outline.has_remarks;
  return is_one_node ? Level::facts : Level::whole;
}

Level level_of_attributes(const PathIndex& index, bool (*is_wanted)(std::string_view)) {
  Level level = Level::facts;
  for (PathId id = 1; id < index.size(); ++id) {
    if (index[id].is_pool() || is_wanted(index[id].name))
      level = std::max(level, level_of_values(index, {id}, Wanted::text));
  }
  return level;
}

}  // namespace statsreduce
