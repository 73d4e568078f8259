#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace statsreduce {

/// Which elements are records, kept or discarded whole. A record is an outermost element that is no larger than its
/// cap, or has no child elements. The elements above records are containers.
struct UnitRule {
  std::size_t small = 64 << 10;    ///< The cap of any element.
  std::size_t repeated = 2 << 20;  ///< The cap of a name that repeats in the file's head.
  std::size_t wide = 64 << 20;     ///< The cap of `record`, and of the elements chosen below.
  std::size_t head = 1 << 20;
  std::size_t leading = 4 << 10;  ///< A container's context has the children that end within this many bytes.

  std::string record;                   ///< Its ancestors are containers, however small.
  std::vector<std::string> wide_names;  ///< Without a prefix, a name means any prefix.
  bool all_are_wide = false;            ///< But for roots.
  bool roots_are_wide = false;

  [[nodiscard]] bool is_wide(std::string_view name, std::size_t depth) const;

  /// The largest that a record of this name can be, in any file.
  [[nodiscard]] std::size_t largest(std::string_view name, std::size_t depth) const {
    if (is_wide(name, depth)) return wide;
    return depth > 1 ? repeated : small;
  }
};

/// The names of which some element has two complete children within `head`.
std::set<std::string, std::less<>> repeating_names(std::string_view head);

/// A container's start tag and its leading children.
struct LeadingRun {
  std::size_t bytes = 0;
  std::size_t children = 0;
};

/// `text` starts with a container's start tag, and has `rule.leading` bytes after that tag unless the file ends.
LeadingRun leading_run(std::string_view text, const UnitRule& rule);

}  // namespace statsreduce
