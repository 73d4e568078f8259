#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "outline/summary.hpp"

namespace statsreduce {

using PathId = std::uint32_t;

/// The summary as an array in pre-order, so that expressions can be followed on it. Path 0 is the document.
class PathIndex {
 public:
  struct Entry {
    std::string_view name;
    const PathNode* node = nullptr;
    PathId parent = 0;
    PathId end = 0;
    std::uint32_t depth = 0;

    [[nodiscard]] bool is_attribute() const { return name.starts_with('@'); }
    [[nodiscard]] bool is_pool() const { return name == kPool; }
  };

  explicit PathIndex(const PathNode& root);

  const Entry& operator[](PathId id) const { return entries_[id]; }
  [[nodiscard]] PathId size() const { return static_cast<PathId>(entries_.size()); }

  /// `/a/b/@c`, as the files write the names.
  [[nodiscard]] std::string text(PathId id) const;
  /// The same without prefixes, to paste into a query.
  [[nodiscard]] std::string query_text(PathId id, PathId from = 0) const;

  [[nodiscard]] bool is_at_or_below(PathId id, PathId ancestor) const {
    return id >= ancestor && id < entries_[ancestor].end;
  }

  /// Whether one node of `ancestor` can have two of `id` below it.
  [[nodiscard]] bool may_repeat(PathId id, PathId ancestor) const;

  /// The hashes by which features may know this path: one for each element that could be its file's root.
  [[nodiscard]] std::vector<std::uint64_t> hashes_within_files(PathId id, bool has_inclusions) const;

 private:
  void add(std::string_view name, const PathNode& node, PathId parent, std::uint32_t depth);

  std::vector<Entry> entries_;
  mutable std::vector<std::int8_t> repeats_;  ///< -1 until asked.
};

}  // namespace statsreduce
