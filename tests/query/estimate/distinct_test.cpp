#include <fmt/core.h>

#include "profile/description.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

Value distinct(const SketchData& sketch, const std::string& base, const std::string& values) {
  return ask(sketch, {.base = base, .aggregates = {{Aggregate::distinct, values}}}).rows.at(0).values[0];
}

TEST(DistinctCounts, OfWholeFieldsAreUnbiasedAndWithinFivePercent) {
  const TempFolder folder;
  std::string xml = "<r>";
  for (int i = 0; i < 60000; ++i) {
    xml += fmt::format("<a id='{}' at='{}'><t k='name' v='Name {}'/><t k='kind' v='{}'/></a>", i,
                       format_time(1e9 + 977 * (i - i % 2)), i % 2 == 0 ? i : 7, i % 3);
  }
  const std::string file = folder.write("a.xml", xml + "</r>");
  const std::vector<std::tuple<std::string, std::string, double>> truths{
      {"//a", "@id", 60000}, {"//a", "@at", 30000}, {"//t[@k='name']", "@v", 30001}, {"//t", "@v", 30004}};
  double errors = 0;
  double covered = 0;
  constexpr int seeds = 50;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const SketchData sketch = sketch_of(file, {.size = 20000, .seed = seed, .nodes = 0});
    for (const auto& [base, values, truth] : truths) {
      const Value value = distinct(sketch, base, values);
      EXPECT_NEAR(estimate_of(value), truth, 0.05 * truth);
      EXPECT_LT(value.high.value_or(HUGE_VAL) - value.low.value_or(0), 0.055 * truth);
      errors += values == "@id" ? 0 : estimate_of(value) / truth - 1;  // the ids' estimate is kept below their count
      covered += covers(value, truth) ? 1 : 0;
    }
  }
  EXPECT_NEAR(errors / (3 * seeds), 0, 0.004);
  EXPECT_GE(covered / (4 * seeds), 0.92);
}

TEST(DistinctCounts, TakeAllSpellingsOfAValueForOne) {
  const TempFolder folder;
  std::string xml = "<r>";
  for (int i = 0; i < 3000; ++i) {
    xml += fmt::format(
        "<a>{0}</a><a> {0}\n</a><a><![CDATA[{0}]]></a><a>é{0} &amp; co</a><a>&#233;{0} <![CDATA[&]]> co</a>", i + 1);
    xml += fmt::format("<b>{0}{1} > 0</b><b>{0}{1} &gt; 0</b>", repeat("long ", 60), i % 1000);
    xml += fmt::format("<c>{0}{1}</c><c><![CDATA[{0}{1}]]></c>", repeat("long ", 60), i % 1000);
  }
  const SketchData sketch = sketch_of(folder.write("a.xml", xml + "</r>"), {.size = 20000});
  const Value of_short = distinct(sketch, "//a", ".");
  EXPECT_TRUE(of_short.exact);
  EXPECT_EQ(of_short.estimate, 6000);
  EXPECT_EQ(distinct(sketch, "//c", ".").low, 1000);
  // Long values are compared as they are written, and the bounds allow for that.
  const Value of_long = distinct(sketch, "//b", ".");
  EXPECT_TRUE(!of_long.exact && covers(of_long, 1000));
}

TEST(DistinctCounts, OfSomeRecordsHaveOnlyBounds) {
  const TempFolder folder;
  std::string xml = "<r>";
  for (int i = 0; i < 40000; ++i) xml += fmt::format("<a id='u{}' odd='{}'/>", i % 10000, i % 2);
  const SketchData sketch = sketch_of(folder.write("a.xml", xml + "</r>"), {.size = 20000});
  const Value value = distinct(sketch, "//a[@odd = '1']", "@id");
  EXPECT_FALSE(value.estimate);
  EXPECT_TRUE(covers(value, 5000));
  EXPECT_LT(value.high.value_or(HUGE_VAL), 10500);
}

TEST(DistinctValues, ShareOneAllowanceWhateverTheThreads) {
  const TempFolder folder;
  std::string xml = "<r>";
  for (int i = 0; i < 5000; ++i) {
    xml += "<a";
    for (int field = 0; field < 120; ++field) xml += fmt::format(" f{}='{}'", field, i % (50 * field + 7));
    xml += "/>";
  }
  SketchJob job = job_for({folder.write("a.xml", xml + "</r>")}, {.size = 50000});
  job.policy.least_piece = 100000;
  SketchData one = run_alone(job);
  SketchData five = run_alone(job, 5);
  EXPECT_TRUE(stored_form(one) == stored_form(five));
  EXPECT_EQ(distinct(one, "//a", "@f40").estimate, 2007);
  const Value largest = distinct(one, "//a", "@f119");
  EXPECT_TRUE(!largest.exact && covers(largest, 5000));
}

TEST(CommonestValues, HaveIntervalsThatHoldEvenIfNoneStandsOut) {
  const TempFolder folder;
  Random random(4);
  const Zipf zipf(5000);
  std::map<std::string, double> truth;
  std::string xml = "<r>";
  for (int i = 0; i < 40000; ++i) {
    const std::array values{fmt::format("skewed {}", zipf(random)), fmt::format("flat {}", random.below(2000))};
    for (const std::string& value : values) ++truth[value];
    xml += fmt::format("<a flat='{}' skewed='{}'/>", values[1], values[0]);
  }
  const std::string file = folder.write("a.xml", xml + "</r>");
  double intervals = 0;
  double covered = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const Description description =
        describe_sketch(sketch_of(file, {.size = 600000, .seed = seed}), {.commonest = true});
    const std::vector<PathDescription>& fields = description.paths[0].children[0].children;
    EXPECT_EQ(fields[1].field.commonest.at(0).value, "skewed 0");
    for (const PathDescription& path : fields) {
      for (const auto& [value, count] : path.field.commonest) {
        ++intervals;
        covered += covers(count, truth.at(value)) ? 1 : 0;
      }
    }
  }
  EXPECT_EQ(intervals, 400);
  EXPECT_GE(covered / intervals, 0.94);
}

}  // namespace
}  // namespace statsreduce::test
