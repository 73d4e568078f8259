#pragma once

#include <string>
#include <vector>

#include "base/random.hpp"

namespace statsreduce::test {

template <class List>
const auto& pick(Random& random, const List& list) {
  return list[random.below(list.size())];
}

/// Well-formed, and awkward in every way that the syntax allows.
std::string hostile_document(Random& random, std::size_t elements);

/// Plain elements `a` to `d`, with attributes and leaves that are small numbers or words, under the root `r`.
std::string plain_document(Random& random, std::size_t elements);

enum class Law { lognormal, pareto, signed_values, spiky };

/// `<r g="group" v="measure"/>` rows in `groups` Zipf groups.
std::string skewed_rows(Random& random, std::size_t rows, std::size_t groups, Law law);

/// Draws 0 to n - 1, with chances that fall as 1/(i + 1).
class Zipf {
 public:
  explicit Zipf(std::size_t n);
  std::size_t operator()(Random& random) const;

 private:
  std::vector<double> cumulative_;
};

std::string repeat(std::string_view text, std::size_t times);

}  // namespace statsreduce::test
