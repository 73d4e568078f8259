#include "query/estimate/row_order.hpp"

#include <algorithm>
#include <numeric>

#include "statistics/cells.hpp"
#include "xpath/conversion.hpp"

namespace statsreduce {
namespace {

/// Where a key or an estimate sorts.
struct Rank {
  // The sections of a sorted table, from the top.
  static constexpr int kNumbers = 1;
  static constexpr int kTimes = 2;
  static constexpr int kTexts = 3;
  static constexpr int kAbsent = 4;

  int section = kAbsent;
  Number number;
  Instant instant;
  std::string_view text;

  auto operator<=>(const Rank&) const = default;
};

Rank rank_of_key(const std::optional<std::string>& key) {
  if (!key) return {};
  if (const std::optional<Number> number = NumberRule().read(*key)) return {Rank::kNumbers, *number, {}, *key};
  if (const std::optional<WrittenTime> time = read_time_or_part(*key)) {
    // A month sorts among the seasons, such as 2012-13, that are no month.
    if (!time->is_part()) return {Rank::kTimes, {}, time->instant, *key};
  }
  return {Rank::kTexts, {}, {}, *key};
}

Rank rank_of_estimate(const Value& value) {
  if (value.estimate) return {Rank::kNumbers, number_of(value)};
  if (!value.dates || value.dates->estimate.empty()) return {};
  return {Rank::kTimes, {}, place_in_time(value.dates->estimate)};
}

}  // namespace

std::vector<std::size_t> row_order(std::span<const Row> rows, std::optional<std::size_t> column) {
  std::vector<Rank> estimates;
  std::vector<Rank> keys;
  const std::size_t dimensions = rows.empty() ? 0 : rows.front().key.size();
  for (const Row& row : rows) {
    estimates.push_back(column ? rank_of_estimate(row.values[*column]) : Rank{});
    std::ranges::transform(row.key, std::back_inserter(keys), rank_of_key);
  }
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t one, std::size_t other) {
    if (estimates[one].section != estimates[other].section) return estimates[one].section < estimates[other].section;
    if (estimates[one] != estimates[other]) return estimates[one] > estimates[other];
    return std::ranges::lexicographical_compare(std::span(keys).subspan(one * dimensions, dimensions),
                                                std::span(keys).subspan(other * dimensions, dimensions), std::less<>());
  });
  return order;
}

}  // namespace statsreduce
