#include "statistics/rivals.hpp"

#include <fmt/core.h>

#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

TEST(Rivals, AreCountedAsByComparingEveryPair) {
  Random random(1);
  std::vector<Range> rows;
  for (double estimate = 300; estimate > 0; estimate -= static_cast<double>(random.below(3)))
    rows.push_back({estimate - static_cast<double>(random.below(20)), estimate + static_cast<double>(random.below(9))});
  const std::vector<double> corrections = rank_corrections(rows, {.count = 1000, .high = 50});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    double before = 0;
    double after = rows[i].low <= 50 ? 1000 : 0;
    for (std::size_t j = 0; j < rows.size(); ++j) {
      if (j != i && rows[j].low <= rows[i].high && rows[i].low <= rows[j].high) ++(j < i ? before : after);
    }
    EXPECT_EQ(corrections[i], (before + 1) / (before + after + 1)) << i;
  }
}

/// Equal groups, of which a sample of about 4,000 rows meets nearly all, half, or a twentieth.
class TopRows : public testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(Groups, TopRows, testing::Values(1100, 6000, 60000));

TEST_P(TopRows, AreCoveredInEveryColumn) {
  const TempFolder folder;
  const std::size_t groups = GetParam();
  const std::size_t each = 132000 / groups;
  Random random(1);
  std::vector<double> sums(groups);
  std::string xml = "<r>";
  for (std::size_t i = 0; i < groups * each; ++i) {
    const std::uint64_t value = 1 + random.below(2000);
    sums[i % groups] += static_cast<double>(value);
    xml += fmt::format("<o u='{}' v='{}'/>", i % groups, value);
  }
  const std::string file = folder.write("a.xml", xml + "</r>");
  const auto rows = static_cast<double>(each);
  std::array<double, 4> covered{};
  constexpr std::uint64_t seeds = 8;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const SketchData sketch = sketch_of(file, {.size = 500000, .seed = seed, .nodes = 0});
    const Answer answer =
        ask(sketch, {.base = "//o", .by = {"@u"}, .aggregates = {{}, {Aggregate::sum, "@v"}}, .limit = 25});
    const Answer by_mean =
        ask(sketch, {.base = "//o", .by = {"@u"}, .aggregates = {{Aggregate::avg, "@v"}}, .limit = 25});
    const auto sum_of = [&](const Row& row) { return sums[std::stoul(row.key[0].value_or(""))]; };
    for (const Row& row : answer.rows) {
      covered[0] += covers(row.values[0], rows) ? 1 : 0;
      covered[1] += covers(row.values[1], sum_of(row)) ? 1 : 0;
      covered[2] +=
          covers(row.values[0].share.value_or(Interval::exactly(-1)), 1 / static_cast<double>(groups)) ? 1 : 0;
    }
    for (const Row& row : by_mean.rows) covered[3] += covers(row.values[0], sum_of(row) / rows) ? 1 : 0;
  }
  for (std::size_t column = 0; column < covered.size(); ++column)
    EXPECT_GE(covered[column] / (25 * seeds), 0.92) << column;
}

TEST(Rivals, LeaveGroupsAloneThatAreFarApart) {
  const TempFolder folder;
  std::string xml = "<r>";
  for (int i = 0; i < 60000; ++i) xml += fmt::format("<o g='{}' v='{}'/>", i % 10 == 0, i);
  const SketchData sketch = sketch_of(folder.write("a.xml", xml + "</r>"), {.size = 100000});
  Query query{.base = "//o", .by = {"@g"}, .aggregates = {{Aggregate::sum, "@v"}}};
  const Answer ranked = ask(sketch, query);
  query.sort = "key";
  EXPECT_FALSE(ranked.exact);
  EXPECT_EQ(ranked.rows[0].values[0].low, ask(sketch, query).rows[0].values[0].low);
}

}  // namespace
}  // namespace statsreduce::test
