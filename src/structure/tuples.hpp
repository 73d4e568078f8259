#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "statsreduce/structure.hpp"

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

/// Averages over all p-subsets of the sample, which are counted and never enumerated. p is 1, 2 or 3.
Ustat estimate_ustat(const LabelledSample& sample, unsigned p, std::size_t most_rows, double confidence);

}  // namespace statsreduce
