// Where rows share their items, against the same worked out one row at a time.
#include <fmt/core.h>

#include "statsreduce/statsreduce.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"

namespace statsreduce::test {
namespace {

TEST(Evaluator, JoinsAndRunningTotalsAmongManySiblings) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    std::string xml = "<r>";
    std::set<std::uint64_t> seen;
    double firsts = 0;
    double total = 0;
    double running_totals = 0;
    double pairs = 0;
    for (int i = 0; i < 400; ++i) {
      const std::uint64_t value = random.below(300);
      xml += fmt::format("<a v='{}'/><b/>", value);
      firsts += seen.insert(value).second ? 1 : 0;
      running_totals += total;
      pairs += i;
      total += static_cast<double>(value);
    }
    xml += "</r>";
    const Answer answer =
        Collection({Source::memory(xml)})
            .query({.base = "a",
                    .aggregates = {{Aggregate::sum, "not(@v = preceding-sibling::a/@v)"},
                                   {Aggregate::sum, "sum(preceding-sibling::a/@v)"},
                                   {Aggregate::sum, "count(preceding-sibling::a | preceding-sibling::b)"},
                                   {Aggregate::sum, "count(preceding-sibling::a | ../b)"}}});
    EXPECT_EQ(estimate_of(answer.rows.at(0).values[0]), firsts);
    EXPECT_EQ(estimate_of(answer.rows.at(0).values[1]), running_totals);
    EXPECT_EQ(estimate_of(answer.rows.at(0).values[2]), 2 * pairs);
    EXPECT_EQ(estimate_of(answer.rows.at(0).values[3]), pairs + 400 * 400);
  }
}

TEST(Evaluator, CountsASkippedValueForEachRowThatReadsIt) {
  const std::string xml = "<r><g n='x'>" + repeat("<a/>", 50000) + "</g><g n='1'><a/></g></r>";
  const Query query{.base = "a", .aggregates = {{Aggregate::sum, "../@n"}}, .skip_non_numeric = true};
  EXPECT_EQ(Collection({Source::memory(xml)}).query(query).skipped, 50000);
}

}  // namespace
}  // namespace statsreduce::test
