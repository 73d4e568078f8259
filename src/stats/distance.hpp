#pragma once

#include <string>
#include <vector>

#include "sketch/sketch.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

/// Something whose share differs between two collections.
struct Change {
  std::string what;
  std::string value;  ///< For a field's value.
  double count_a = 0, count_b = 0;
  double share_a = 0, share_b = 0;
  bool beyond_chance = false;  ///< Two random draws from one source would hardly differ so much.

  [[nodiscard]] std::string_view kind() const {
    return count_a == 0 ? "appeared" : count_b == 0 ? "vanished" : "moved";
  }
};

struct Comparison {
  unsigned radius = 0;
  double confidence = 0.95;
  std::uint64_t elements_a = 0, elements_b = 0;
  Interval distance;         ///< L1, between the vectors ustat_k, from 0 to 2.
  double path_distance = 0;  ///< L1, between the shares of the paths. Exact.
  bool indistinguishable = true;
  std::vector<Change> paths, values, shapes;  ///< The most telling first.
  std::vector<std::string> left_out;
};

Comparison compare_sketches(const SketchData& a, const SketchData& b, unsigned k, double confidence,
                            std::size_t most_changes);

}  // namespace statsreduce
