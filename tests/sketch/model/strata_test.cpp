#include <fmt/core.h>
#include "sketch/model/thresholds.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

/// As if a release with other rules had made it.
SketchData under_other_rules(SketchData sketch, std::uint64_t SampleRules::*changed) {
  auto stratum = sketch.strata.extract(SampleRules::current());
  ++(stratum.key().*changed);
  sketch.strata.insert(std::move(stratum));
  return sketch;
}

TEST(Strata, OfOtherRulesStayApartAndThoseOfTheSameMerge) {
  const TempFolder folder;
  Random random(1);
  const auto sketch_rows = [&](const std::string& name, std::size_t rows) {
    return sketch_of(folder.write(name, skewed_rows(random, rows, 20, Law::lognormal)), {.size = 50000});
  };
  SketchData sketch = under_other_rules(sketch_rows("old.xml", 30000), &SampleRules::allowances);
  const std::uint64_t old_units = sketch.extent().units;
  sketch.append(sketch_rows("new.xml", 100));
  ASSERT_EQ(sketch.strata.size(), 2);
  EXPECT_TRUE(
      sketch.strata.at(SampleRules::current()).extent(Level::whole).whole);  // the old threshold did not drag it down
  EXPECT_EQ(sketch.extent().units - sketch.strata.at(SampleRules::current()).extent(Level::whole).units, old_units);
  sketch.append(sketch_rows("newer.xml", 100));
  sketch.append(under_other_rules(sketch_rows("older.xml", 100), &SampleRules::allowances));
  EXPECT_EQ(sketch.strata.size(), 2);
  EXPECT_EQ(sketch.summary.elements(), 30304);
}

TEST(Strata, TakeAFeatureOfUnknownNameForOneThatKeptNothing) {
  const TempFolder folder;
  Random random(1);
  const std::string file = folder.write("a.xml", skewed_rows(random, 5000, 20, Law::lognormal));
  const std::uint64_t never_met = 12345;
  const SketchData ours = sketch_of(file, {.size = 20000});
  EXPECT_EQ(Thresholds(ours, Level::facts).path(never_met), 0);
  const SketchData theirs = under_other_rules(sketch_of(file, {.size = 20000}), &SampleRules::feature_ids);
  EXPECT_EQ(Thresholds(theirs, Level::facts).path(never_met), kInfinity);
  EXPECT_EQ(Thresholds(theirs, Level::facts).uniform(), Thresholds(ours, Level::facts).uniform());
}

TEST(Strata, AddUpWithoutBiasAndWithIntervalsThatHold) {
  const TempFolder folder;
  Random random(2);
  const std::string old_file = folder.write("old.xml", skewed_rows(random, 12000, 8, Law::pareto));
  const std::string new_file = folder.write("new.xml", skewed_rows(random, 3000, 12, Law::lognormal));
  const Query query{.base = "//r[@v > 1.5]", .by = {"@g"}, .aggregates = {{Aggregate::sum, "@v"}, {}}, .sort = "key"};
  const Answer truth = ask_exactly(job_for({old_file, new_file}), query);
  for (const auto changed : {&SampleRules::revision, &SampleRules::feature_ids}) {
    constexpr int seeds = 100;
    double intervals = 0;
    double covered = 0;
    double errors = 0;  // of the first row's sum, relative to the truth
    double squares = 0;
    double widths = 0;
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
      const SketchOptions options{.size = 60000, .seed = seed, .nodes = 0};
      SketchData sketch = under_other_rules(sketch_of(old_file, options), changed);
      sketch.append(sketch_of(new_file, options));
      const Answer answer = ask(sketch, query);
      for (const Row& row : answer.rows) {
        const Row& exact = *std::ranges::find(truth.rows, row.key, &Row::key);
        for (std::size_t i = 0; i < 2; ++i) covered += covers(row.values[i], estimate_of(exact.values[i])) ? 1 : 0;
        intervals += 2;
      }
      const Value& first = answer.rows[0].values[0];
      const double error = estimate_of(first) / estimate_of(truth.rows[0].values[0]) - 1;
      errors += error;
      squares += error * error;
      widths += (first.high.value_or(kInfinity) - first.low.value_or(0)) / estimate_of(first);
    }
    EXPECT_GE(covered / intervals, 0.95 - 3 * std::sqrt(0.05 * 0.95 / intervals));
    EXPECT_NEAR(errors / seeds, 0, 4 * std::sqrt(squares) / seeds);
    if (changed == &SampleRules::revision) {
      EXPECT_LT(widths / seeds, 1.5 * 2 * 1.96 * std::sqrt(squares / seeds));
    }
  }
}

}  // namespace
}  // namespace statsreduce::test
