#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "statsreduce/query.hpp"

// The shapes of a tree, or the subwords of a text: the vector ustat of docs/method.md, and the distance of two.

namespace statsreduce {

struct StatsOptions {
  /// For `exact`, a sketch needs this many `nodes`, and the input can have no more.
  static constexpr std::uint32_t kMostExact = 500'000;

  unsigned radius = 2;        ///< k: of a neighbourhood, 0 to 4, or the length of a subword, 1 to 64.
  unsigned order = 1;         ///< p: the nodes or positions in a pattern, 1 to 3.
  std::size_t limit = 10000;  ///< Coefficients to list.
  std::string root;           ///< Use only the sampled nodes of this name.
  bool exact = false;         ///< Refuse unless every node or position is in the sample.
  double confidence = 0.95;
};

struct Coefficient {
  std::vector<std::string> labels;
  /// For trees, `v` where the earlier node is above the later and `h` where it is not: for the pairs (1,2), (1,3),
  /// (2,3).
  std::string relations;
  Interval density;
};

/// The largest coefficients of ustat_k^p.
struct Ustat {
  unsigned radius = 0, order = 1;
  bool words = false, exact = false;
  std::uint64_t sampled = 0, population = 0, labels = 0;
  double confidence = 0.95;
  std::vector<Coefficient> rows;
  double mass_left_out = 0;
  double largest_left_out = 0;  ///< No estimate that is not listed is larger.
  bool cut_short = false;       ///< The search ended early, so one that is not listed may be larger than some that are.
  double l1_error = 0;          ///< ε: of the whole vector, with probability `confidence`.
  double coefficient_error = 0;       ///< Of every coefficient at once.
  std::vector<std::string> left_out;  ///< Inputs that could not be read.
};

struct CompareOptions {
  std::optional<unsigned> radius;  ///< 2, unless a sketch has less.
  std::size_t limit = 1000;        ///< Changes to list of each kind.
  double confidence = 0.95;
};

/// Something whose share differs between two collections.
struct Change {
  std::string what;
  std::string value;  ///< For a field's value.
  double count_a = 0, count_b = 0;
  double share_a = 0, share_b = 0;
  bool beyond_chance = false;  ///< Two random draws from one source would hardly differ so much.

  [[nodiscard]] std::string_view kind() const {
    if (count_a == 0) return "appeared";
    return count_b == 0 ? "vanished" : "moved";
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

}  // namespace statsreduce
