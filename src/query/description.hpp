#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sketch/sketch.hpp"

namespace statsreduce {

/// A field as a person wants to read of it.
struct FieldOverview {
  std::string kind;  ///< `number`, `date`, `text`, `mixed`, `empty` or `dropped`.
  std::string low, high;
  std::vector<std::pair<std::string, std::uint64_t>> commonest;  ///< All values, if it has few.
  std::vector<std::pair<std::string, std::uint64_t>> months;

  explicit FieldOverview(const FieldStats& field);
};

/// The summary with recursion folded: an element below one of its own name is counted with that ancestor.
struct FoldedPath {
  std::string name;
  std::uint64_t count = 0;
  std::uint64_t records = 0;
  std::uint32_t nests = 1;  ///< How many of this name can stand inside each other.
  FieldStats field;
  std::map<std::string, FieldStats, std::less<>> keyed;
  std::vector<double> histogram;  ///< Of a numeric field with many values, over its range.
  bool logarithmic = false;
  std::vector<FoldedPath> children;  ///< Attributes first; then the commonest first.
};

FoldedPath fold_summary(const PathNode& root);
void add_histograms(FoldedPath& root, const SketchData& sketch);

/// The commonest keys. Where there are many, those that occur once are left out.
std::vector<const std::string*> commonest_keys(const FoldedPath& path, std::size_t most);

/// The paths whose elements are records, the commonest first.
std::vector<std::pair<std::string, std::uint64_t>> record_paths(const PathNode& root);

}  // namespace statsreduce
