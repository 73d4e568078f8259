#include <fmt/core.h>

#include <numeric>

#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

/// Over many seeds, each group's intervals cover the exact answer, and the estimates centre on it.
void expect_sound(const std::vector<std::string>& files, const Query& query, const SketchOptions& options,
                  std::uint64_t seeds = 20) {
  SketchJob job = job_for(files, options);
  const Answer truth = ask_exactly(job, query);
  double intervals = 0;
  double covered = 0;
  double ratio = 0;
  double squares = 0;
  for (std::uint64_t& seed = job.sketch.seed = 0; seed < seeds; ++seed) {
    const SketchData sketch = run_alone(job);
    ASSERT_FALSE(sketch.is_whole());
    const Answer answer = ask(sketch, query);
    double total = 0;
    for (const Row& row : answer.rows) {
      const auto exact = std::ranges::find(truth.rows, row.key, &Row::key);
      ASSERT_NE(exact, truth.rows.end());
      ++intervals;
      covered += covers(row.values[0], estimate_of(exact->values[0])) ? 1 : 0;
      total += estimate_of(row.values[0]);
    }
    const double exact_total =
        std::accumulate(truth.rows.begin(), truth.rows.end(), 0.0,
                        [](double sum, const Row& row) { return sum + estimate_of(row.values[0]); });
    ratio += total / exact_total;
    squares += std::pow(total / exact_total - 1, 2);
  }
  const auto runs = static_cast<double>(seeds);
  EXPECT_GE(covered / intervals, 0.95 - 3 * std::sqrt(0.05 * 0.95 / intervals));
  EXPECT_NEAR(ratio / runs, 1, 1e-9 + 4.5 * std::sqrt(squares) / runs);
  EXPECT_LT(std::sqrt(squares / runs), 0.2);
}

std::string rows(Random& random, std::size_t count) {
  std::string xml;
  for (std::size_t i = 0; i < count; ++i)
    xml += fmt::format("<row g='{}'><v>{:.2f}</v></row>\n", i % 5, std::exp(random.normal()));
  return xml;
}

const Query kSumByGroup{.base = "//row", .by = {"@g"}, .aggregates = {{Aggregate::sum, "v"}}};

TEST(Intervals, OfTheSharesOfTwoGroupsMirrorEachOther) {
  const TempFolder folder;
  Random random(1);
  const SketchData sketch = sketch_of(folder.write("a.xml", "<r>" + rows(random, 20000) + "</r>"), {.size = 60000});
  // Sorted by key: the correction for a row's rank is one-sided.
  const Answer answer =
      ask(sketch, {.base = "//row", .by = {"v > 3"}, .aggregates = {{Aggregate::sum, "v"}}, .sort = "key"});
  ASSERT_EQ(answer.rows.size(), 2);
  const Interval one = answer.rows[0].values[0].share.value_or(Interval{});
  const Interval other = answer.rows[1].values[0].share.value_or(Interval{});
  EXPECT_NEAR(one.low.value_or(-1), 1 - other.high.value_or(-1), 1e-3);
  EXPECT_NEAR(one.high.value_or(-1), 1 - other.low.value_or(-1), 1e-3);
}

TEST(Shapes, FlatRows) {
  const TempFolder folder;
  Random random(1);
  expect_sound({folder.write("a.xml", "<r>" + rows(random, 20000) + "</r>")}, kSumByGroup, {.size = 60000});
}

TEST(Shapes, AFewGiantRecords) {
  const TempFolder folder;
  Random random(2);
  std::string xml = "<r>";
  for (int i = 0; i < 3000; ++i) {
    const std::size_t giant = i < 2000 ? 3000 : 80000;
    xml += fmt::format("<page><title>t{}</title>{}</page>", i % 4, rows(random, i % 1000 == 7 ? giant : 2));
  }
  const std::string file = folder.write("a.xml", xml + "</r>");
  expect_sound({file}, {.base = "//page", .by = {"title"}, .aggregates = {{Aggregate::sum, "count(row)"}}},
               {.size = 200000}, 10);
  expect_sound({file}, {.base = "//row", .by = {"../title"}, .aggregates = {{Aggregate::sum, "v"}}}, {.size = 200000},
               10);
}

TEST(Shapes, GroupsOfRecords) {
  const TempFolder folder;
  Random random(3);
  std::string xml = "<r>";
  for (int i = 0; i < 40; ++i)
    xml += fmt::format("<group{0} id='{1}'><name>n{1}</name>{2}</group{0}>", i, i % 3, rows(random, 2600));
  const std::string file = folder.write("a.xml", xml + "</r>");
  expect_sound({file}, {.base = "//row", .by = {"../name", "../@id"}, .aggregates = {{Aggregate::sum, "v"}}},
               {.size = 200000}, 10);
  const SketchData sketch = sketch_of(file, {.size = 200000});
  for (const char* base :
       {"//row[last()]", "//row[v > ../row/v]", "/r/*[count(row) > 5]", "//row[. = following-sibling::row]"}) {
    EXPECT_TRUE(refuses([&] { ask(sketch, {.base = base}); }, Fault::unanswerable, "--exact")) << base;
  }
}

TEST(Shapes, AHundredThousandTinyFiles) {
  const TempFolder folder;
  Random random(4);
  for (int i = 0; i < 100000; ++i)
    folder.write(fmt::format("{}/{}.xml", i / 1000, i),
                 fmt::format("<row g='{}'><v>{}</v></row>", i % 5, random.below(5000)));
  expect_sound({folder.path()}, kSumByGroup, {.size = 400000, .nodes = 100}, 3);
}

TEST(Shapes, RecursionWithMorePathsThanTheSummaryHolds) {
  const TempFolder folder;
  Random random(5);
  const std::function<std::string(int)> tree = [&](int depth) {
    if (depth == 0) return rows(random, 1);
    const std::uint64_t name = random.below(9);
    return fmt::format("<n{0}>{1}</n{0}>", name, tree(depth - 1));
  };
  std::string xml = "<r>";
  for (int i = 0; i < 8000; ++i) xml += tree(8);
  const std::string file = folder.write("a.xml", xml + "</r>");
  EXPECT_EQ(sketch_of(file).summary.elements(), 80001);
  expect_sound({file}, kSumByGroup, {.size = 200000, .nodes = 10}, 4);
}

TEST(Features, FindOneHugeValueAndAGroupOfOne) {
  const TempFolder folder;
  Random random(6);
  std::string xml = skewed_rows(random, 100000, 50, Law::lognormal);
  xml.insert(xml.find("<r ", xml.size() / 2),
             R"(<r g="g3" v="1e12"/><r g="alone" v="0.25"/><r g="g1" v="1"><rare>3</rare></r>)");
  const SketchData sketch = sketch_of(folder.write("a.xml", xml), {.size = 200000});
  const Answer answer = ask(sketch, {.base = "//r", .by = {"@g"}, .aggregates = {{Aggregate::sum, "@v"}}});
  EXPECT_EQ(answer.rows.front().key[0], "g3");
  EXPECT_NEAR(estimate_of(answer.rows.front().values[0]), 1e12, 1e6);
  EXPECT_EQ(answer.rows.back().key[0], "alone");
  EXPECT_TRUE(answer.rows.back().values[0].is_exact());
  EXPECT_EQ(answer.rows.back().values[0].estimate, 0.25);
  EXPECT_TRUE(ask(sketch, {.base = "//r[rare]", .by = {"@g"}}).exact);
}

TEST(Summary, NoticesANonNumberThatWasNotSampledAndGivesWhatItKnowsExactly) {
  const TempFolder folder;
  Random random(7);
  std::string xml = skewed_rows(random, 50000, 5, Law::lognormal);
  xml.insert(xml.find("<r ", xml.size() / 2), R"(<r g="g1" v="0,001"/><r v="NA"/>)");
  const SketchJob job = job_for({folder.write("a.xml", xml)}, {.size = 20000});
  const SketchData sketch = run_alone(job);
  EXPECT_TRUE(refuses(
      [&] {
        ask(sketch, {.base = "//r", .aggregates = {{Aggregate::sum, "@v"}}});
      },
      Fault::usage, "\"0,001\", which is not a number. Add --decimal-comma"));
  for (const Query& query :
       {Query{.base = "//r", .by = {"@g"}}, Query{.base = "//r[@g = 'g2']"}, Query{.base = "//*", .by = {"name()"}},
        Query{.base = "//r",
        .aggregates = {{Aggregate::max, "@v"}, {Aggregate::distinct, "@g"}},
        .decimal_comma = true}}) {
    const Answer known = ask(sketch, query);
    const Answer truth = ask_exactly(job, query);
    EXPECT_TRUE(known.exact) << query.base;
    EXPECT_TRUE(std::ranges::equal(known.rows, truth.rows, [](const Row& one, const Row& other) {
      return one.key == other.key && one.values[0].estimate == other.values[0].estimate;
    }));
  }
}

TEST(Algorithm3, UsesTheSampleMeanAndNotItsSum) {
  // The paper's α·S counts each group's size twice, and would give the U.K. 0.34 here.
  const TempFolder folder;
  const auto orders = [](std::string_view country, int value, std::size_t count) {
    return repeat(fmt::format("<a><country name='{}'/><sales value='{}'/></a>", country, value), count);
  };
  const SketchData sketch =
      sketch_of(folder.write("a.xml", "<r>" + orders("U.K.", 40, 25000) + orders("China", 100, 15000) +
                                          orders("U.S.", 250, 10000) + "<rare/></r>"),
                {.size = 2000, .nodes = 30000, .depth = 2});
  Query query{
      .base = "//a", .by = {"country/@name"}, .aggregates = {{Aggregate::sum, "sales/@value"}}, .from_nodes = true};
  const Answer answer = ask(sketch, query);
  for (const auto& [row, share] : {std::pair(0U, 0.5), {1U, 0.3}, {2U, 0.2}})
    EXPECT_NEAR(estimate_of(answer.rows.at(row).values[0].share.value_or(Interval{})), share, 0.03);
  EXPECT_TRUE(refuses([&] { ask(sketch, {.base = "//rare", .from_nodes = true}); }, Fault::unanswerable, "too rare"));
  EXPECT_TRUE(refuses([&] { ask(sketch, {.base = "/r", .by = {"a/sales/@value"}, .from_nodes = true}); },
                      Fault::unanswerable, "k = 2"));
}

}  // namespace
}  // namespace statsreduce::test
