// Kinds of measure for which the range of a whole field is a very loose bound.
#include <fmt/core.h>

#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

/// Over many seeds, the sum and the mean of each measure are covered, unbiased, and at most `most` times the value
/// wide.
void expect_sharp(const std::string& file, const std::string& base, const std::vector<std::string>& measures,
                  double most) {
  Query query{.base = base};
  for (const std::string& measure : measures)
    query.aggregates.insert(query.aggregates.end(), {{Aggregate::sum, measure}, {Aggregate::avg, measure}});
  const Answer truth = ask_exactly(job_for({file}), query);
  constexpr int seeds = 30;
  std::vector<double> errors(query.aggregates.size());
  double covered = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const Answer answer = ask(sketch_of(file, {.size = 200000, .seed = seed, .nodes = 0}), query);
    for (std::size_t i = 0; i < errors.size(); ++i) {
      const Value& value = answer.rows[0].values[i];
      const double real = estimate_of(truth.rows[0].values[i]);
      ASSERT_LT(value.high.value_or(HUGE_VAL) - value.low.value_or(-HUGE_VAL), most * real) << answer.aggregates[i];
      ASSERT_TRUE(!value.exact || covers(value, real)) << answer.aggregates[i];
      covered += covers(value, real) ? 1 : 0;
      errors[i] += estimate_of(value) / real - 1;
    }
  }
  EXPECT_GE(covered / seeds / static_cast<double>(errors.size()), 0.93);
  for (const double error : errors) EXPECT_NEAR(error / seeds, 0, most / 8);
}

TEST(Bounds, AreSharpForDifferencesOfTimes) {
  const TempFolder folder;
  Random random(1);
  std::string xml = "<log>";
  for (int i = 0; i < 30000; ++i) {
    double time = 1e9 + 2e4 * i;
    xml += fmt::format("<case born='1950-01-01' start='{}'>", format_time(time));
    for (std::uint64_t step = 1 + random.below(3); step > 0; --step)
      xml += fmt::format("<at>{}</at>", format_time(time += static_cast<double>(random.below(600))));
    xml += "</case>";
  }
  const std::string file = folder.write("a.xml", xml + "</log>");
  expect_sharp(file, "//case",
               {"seconds(at[last()]) - seconds(@start)", "(max(seconds(at)) - min(seconds(at))) div 60"}, 0.25);
  expect_sharp(file, "//at", {"seconds(.) - seconds(../@start)"}, 0.25);
}

TEST(Bounds, AreSharpForTheValueAfterAKey) {
  const TempFolder folder;
  Random random(2);
  std::string xml = "<plist><array>";
  for (int i = 0; i < 20000; ++i) {
    xml += fmt::format("<dict>\n<key>Size</key><integer>{}</integer><key>Name</key><string>x</string>",
                       random.below(4000000000));
    if (i % 2 == 0)
      xml += fmt::format("<key>Plays</key>{}<integer>{}</integer>", repeat(" ", i % 3 == 0 ? 80 : 0), random.below(50));
    xml += "</dict>";
  }
  const std::string file = folder.write("a.xml", xml + "</array></plist>");
  expect_sharp(file, "//dict",
               {"key[.='Plays']/following-sibling::*[1]", "key[text()='Plays']/following-sibling::integer[1]/text()",
                "integer[preceding-sibling::key[1]='Plays']"},
               0.2);
  expect_sharp(file, "//key[.='Plays']", {"following-sibling::*[1]"}, 0.2);
}

TEST(Bounds, HoldWhereAStepPassesOverTheValueAfterAKey) {
  const TempFolder folder;
  std::string xml = "<array>";
  for (int i = 0; i < 20000; ++i)
    xml += fmt::format("<dict><key>A</key><{0}>1</{0}><key>B</key><integer>1000000</integer></dict>",
                       i == 777 ? "real" : "integer");
  const SketchData sketch = sketch_of(folder.write("a.xml", xml + "</array>"), {.size = 5000});
  const Query query{.base = "//dict", .aggregates = {{Aggregate::max, "key[.='A']/following-sibling::integer[1]"}}};
  EXPECT_TRUE(covers(ask(sketch, query).rows[0].values[0], 1000000));
}

TEST(Bounds, AreSharpForLengthsCountsProductsAndAnAncestorsField) {
  const TempFolder folder;
  Random random(3);
  std::string xml = "<orders>";
  for (int i = 0; i < 30000; ++i) {
    const auto skewed = [&] { return std::min(1 / std::pow(random.uniform(), 0.8), 5000.0); };
    xml +=
        fmt::format("<order price='{:.2f}' rate='{}'><note>{}</note>{}</order>", skewed(), 1 + i % 3,
                    repeat("0123456789", static_cast<std::size_t>(skewed())), repeat("<line/>", 1 + random.below(3)));
  }
  const std::string file =
      folder.write("a.xml", xml + "<order price='1' rate='1'>" + repeat("<other/>", 200) + "</order></orders>");
  expect_sharp(file, "//order[@rate < 3]", {"string-length(note)", "count(line)", "@price * @rate", "@price div 100"},
               0.5);
  expect_sharp(file, "//line", {"../@price"}, 0.6);
}

TEST(Bounds, AllowForTheValueOfAContainerInEachDiscardedRecord) {
  const TempFolder folder;
  const std::string file =
      folder.write("a.xml", "<root rate='3'><fx>2</fx>" + repeat("<o><p>5</p></o><o><p>6</p></o>", 10000) + "</root>");
  const SketchData sketch = sketch_of(file, {.size = 50000});
  for (const char* measure :
       {"../@rate", "p * /root/@rate", "../fx", "count(..)", "count(ancestor::*)", "string-length(../fx)"}) {
    const Query query{.base = "o", .by = {"p", "../@rate"}, .aggregates = {{Aggregate::sum, measure}}, .sort = "key"};
    const Value value = ask(sketch, query).rows.at(0).values[0];
    EXPECT_TRUE(covers(value, estimate_of(ask_exactly(job_for({file}), query).rows[0].values[0]))) << measure;
  }
}

TEST(WantedError, NamesASizeThatMeetsIt) {
  const TempFolder folder;
  Random random(4);
  const std::string file = folder.write("a.xml", skewed_rows(random, 150000, 6, Law::lognormal));
  for (const Aggregate& aggregate : {Aggregate{Aggregate::avg, "@v"},
                                     {Aggregate::median, "@v"},
                                     {Aggregate::sum, "@v"},
                                     {Aggregate::max, "@v * 2"}}) {
    const Query query{.base = "//r", .by = {"@g"}, .aggregates = {aggregate}, .error = 0.08};
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
      const Answer first = ask(sketch_of(file, {.size = 50000, .seed = seed}), query);
      if (!first.size_needed) {
        EXPECT_LE(first.error_reached, 0.08);
        continue;
      }
      const Answer second = ask(sketch_of(file, {.size = *first.size_needed, .seed = seed}), query);
      EXPECT_LE(second.error_reached, 0.08) << aggregate.name() << ", seed " << seed;
    }
  }
}

}  // namespace
}  // namespace statsreduce::test
