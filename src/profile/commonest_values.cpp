#include "profile/commonest_values.hpp"

#include <array>
#include <utility>

#include "statistics/rivals.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kListed = 5;
/// A value that fewer units have may seem common by chance alone.
constexpr std::uint32_t kLeastSupport = 3;

}  // namespace

void CommonestValues::Count::end_unit() {
  if (probability < 1) {
    total.add(in_unit, 1 / probability);
  } else {
    total.certain += in_unit;
  }
  seen += std::exchange(in_unit, 0);
}

void CommonestValues::add(std::string_view value, std::uint64_t unit, double probability) {
  const std::uint32_t place = values_.add(value);
  Count& count = place == counts_.size() ? counts_.emplace_back() : counts_[place];
  if (std::exchange(count.unit, unit) != unit) {
    count.end_unit();
    count.probability = probability;
    ++count.support;
  }
  ++count.in_unit;
}

std::vector<FieldDescription::EstimatedCount> CommonestValues::finish(double unsampled, std::uint64_t values) && {
  std::vector<std::uint32_t> ranked;
  std::array<double, kLeastSupport> met_by{};
  for (std::uint32_t place = 0; place < counts_.size(); ++place) {
    Count& count = counts_[place];
    count.end_unit();
    count.total.positive.largest = std::max(count.total.positive.largest, unsampled);
    if (count.support >= kLeastSupport) {
      ranked.push_back(place);
    } else {
      ++met_by[count.support];
    }
  }
  std::ranges::sort(ranked, {},
                    [&](std::uint32_t place) { return std::pair(-counts_[place].total.estimate(), values_[place]); });

  const GammaIntervals intervals(Query().confidence);
  std::vector<Range> plain;
  plain.reserve(ranked.size());
  for (const std::uint32_t place : ranked) plain.push_back(intervals.bounds(counts_[place].total));
  Total rarer{.positive = {.largest = unsampled}};
  for (std::uint32_t unit = 1; unit < kLeastSupport; ++unit) rarer.add(1, std::max(unsampled, 1.0));
  const UnlistedRows unlisted{met_by[1] + met_by[2] + missed_groups(met_by[1], met_by[2]),
                              intervals.bounds(rarer).high};
  const std::vector<double> corrections = rank_corrections(plain, unlisted);

  std::vector<FieldDescription::EstimatedCount> commonest;
  for (std::size_t i = 0; i < std::min(kListed, ranked.size()); ++i) {
    const Count& count = counts_[ranked[i]];
    const Range bounds = intervals.stricter(corrections[i], 1).bounds(count.total);
    const bool is_exact = count.total.positive.largest == 0;
    commonest.push_back(
        {std::string(values_[ranked[i]]),
         is_exact ? Interval::exactly(count.seen)
                  : interval_within(count.total.estimate(), bounds, {count.seen, static_cast<double>(values)})});
  }
  return commonest;
}

}  // namespace statsreduce
