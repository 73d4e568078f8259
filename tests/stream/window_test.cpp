#include <algorithm>

#include "base/value.hpp"
#include "stream/histograms.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"

namespace statsreduce::test {
namespace {

TEST(Time, ReadsIso8601AndEpochSeconds) {
  for (const char* same : {"2024-02-29T12:30:00Z", "2024-02-29T12:30", "2024-02-29 12:30:00.000",
                           "2024-02-29T14:30:00+02:00", "2024-02-29T07:00:00-0530", "20240229T123000Z", "1709209800"}) {
    EXPECT_EQ(read_time(same), 1709209800.0) << same;
  }
  EXPECT_EQ(read_time("1969-12-31"), -86400.0);
  EXPECT_EQ(read_time("1970-01-01T00:00:01,25"), 1.25);
  for (const char* wrong :
       {"2023-02-29", "01/02/2024", "2024-13-01", "2024-01-01T25:00", "2024-01-01T10:00 CET", "yesterday", ""})
    EXPECT_EQ(read_time(wrong), std::nullopt) << wrong;
  EXPECT_EQ(format_time(1709209800.5), "2024-02-29T12:30:00.500Z");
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
    level == 0 ? void(all = part) : all.merge(part, 0);
    for (Time since = 0; since < 20000; since += 97) {
      const auto truth = static_cast<double>(std::ranges::count_if(times, [&](Time time) { return time >= since; }));
      Cells count(1);
      all.add_to(count, since);
      ASSERT_NEAR(count[0], truth, (std::pow(1 + epsilon, level + 1) - 1) * truth) << level << ' ' << since;
    }
  }
}

}  // namespace
}  // namespace statsreduce::test
