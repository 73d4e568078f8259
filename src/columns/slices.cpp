#include "columns/slices.hpp"

#include <algorithm>
#include <numeric>

namespace statsreduce {

Weights weights_of_items(std::span<const Slice> rows, std::size_t items, const Weights& of_rows) {
  if (of_rows.empty()) return {};
  std::vector<long double> changes(items + 1);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    changes[rows[i].begin] += of_rows[i];
    changes[rows[i].end] -= of_rows[i];
  }
  Weights weights(items);
  long double weight = 0;
  for (std::size_t i = 0; i < items; ++i) {
    weight += changes[i];
    // A weight is 0 or at least 1, so anything between is left over from rounding.
    weights[i] = weight < 0.5L ? 0 : static_cast<double>(weight);
  }
  return weights;
}

Truths any_in_rows(std::span<const Slice> rows, const Truths& of_items) {
  std::vector<std::uint32_t> true_before(of_items.size() + 1);
  std::inclusive_scan(of_items.begin(), of_items.end(), true_before.begin() + 1, std::plus(), std::uint32_t{0});
  Truths any(rows.size());
  std::ranges::transform(rows, any.begin(), [&](Slice row) { return true_before[row.end] > true_before[row.begin]; });
  return any;
}

RowNumbers rows_where(const Truths& truths, bool wanted) {
  RowNumbers rows(truths.size());
  std::size_t found = 0;
  for (std::uint32_t row = 0; row < truths.size(); ++row) {
    rows[found] = row;
    found += (truths[row] != 0) == wanted ? 1U : 0U;
  }
  rows.resize(found);
  return rows;
}

std::vector<Slice> one_each(std::size_t rows) {
  std::vector<Slice> slices(rows);
  for (std::uint32_t row = 0; row < rows; ++row) slices[row] = {row, row + 1};
  return slices;
}

}  // namespace statsreduce
