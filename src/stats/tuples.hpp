#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "statsreduce/query.hpp"

namespace statsreduce {

/// A sampled position of a word, or node of a tree. a is above b exactly when a.begin < b.begin < a.end.
struct Occurrence {
  std::uint32_t label = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// A uniform sample of positions or nodes, labelled by their subwords or neighbourhoods.
struct LabelledSample {
  std::vector<std::string> labels;
  std::vector<Occurrence> occurrences;  ///< In order. A filter may have left some of the sample out.
  std::uint64_t sampled = 0;
  std::uint64_t population = 0;
  bool words = false;  ///< A tuple may repeat a position.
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

/// Averages over all p-subsets of the sample, which are counted and never enumerated. p is 1, 2 or 3.
Ustat estimate_ustat(const LabelledSample& sample, unsigned p, std::size_t most_rows, double confidence);

}  // namespace statsreduce
