#include <algorithm>

#include "stream/histograms.hpp"
#include "stream/window_plan.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"

namespace statsreduce::test {
namespace {

TEST(WindowTime, IsADateOrSecondsSinceTheEpoch) {
  for (const char* same : {"2024-02-29", "20240229", "1709164800", "Thu, 29 Feb 2024 00:00:00 GMT"})
    EXPECT_EQ(to_time(same), 1709164800 * kTicksPerSecond) << same;
  EXPECT_EQ(to_time("12340101"), 12340101 * kTicksPerSecond);
  EXPECT_EQ(to_time("20240229", true), 20240229 * kTicksPerSecond);
  EXPECT_EQ(to_time("20241399"), std::nullopt);
}

TEST(Histogram, CountsAnySuffixWithinItsErrorAlsoAfterMerges) {
  Random random(1);
  constexpr double epsilon = 0.1;
  const Grid grid{1, 1};
  std::vector<Time> times;
  HistogramGrid all(grid, epsilon);
  for (unsigned level = 0; level < 4; ++level) {
    HistogramGrid part(grid, epsilon);
    for (Time time = 0; time < 20000; time += static_cast<Time>(random.below(2 + 3 * level)))
      part.add(grid, times.emplace_back(time), 0);
    if (level == 0) {
      all = part;
    } else {
      all.merge(part, 0);
    }
    for (Time since = 0; since < 20000; since += 97) {
      const auto truth = static_cast<double>(std::ranges::count_if(times, [&](Time time) { return time >= since; }));
      Counters count(1);
      all.add_to(count, since);
      ASSERT_NEAR(count[0], truth, (std::pow(1 + epsilon, level + 1) - 1) * truth) << level << ' ' << since;
    }
  }
}

}  // namespace
}  // namespace statsreduce::test
