#include <fmt/core.h>

#include "sketch/format/file.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

using Table = std::map<std::vector<std::optional<std::string>>, std::vector<std::optional<double>>>;

Table table_of(const Answer& answer) {
  Table table;
  for (const Row& row : answer.rows) {
    for (const Value& value : row.values) table[row.key].push_back(value.estimate);
  }
  return table;
}

/// Enough to keep any other input from fitting a sketch, and next to nothing once it is condensed.
std::string filler() { return repeat("<filler>" + repeat("x", 20000) + "</filler>", 30); }

TEST(CondensedRecords, HaveTheLengthsAndValuesOfAwkwardXml) {
  const TempFolder folder;
  const std::string padding = folder.write("b.xml", filler());
  const std::vector<Query> queries{
      {.base = "//*", .by = {"name()", "string-length(.)"}},
      {.base = "//@*", .by = {"name()", "."}, .aggregates = {{}, {Aggregate::sum, "string-length(.)"}}}};
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const SketchJob job = job_for({folder.write("a.xml", hostile_document(random, 150)), padding}, {.size = 500000});
    const SketchData sketch = sketch_from_bytes(bytes_of(run_alone(job)));
    ASSERT_FALSE(sketch.is_whole());
    for (const Query& query : queries) {
      const Answer answer = ask(sketch, query);
      EXPECT_TRUE(answer.exact) << seed;
      ASSERT_EQ(table_of(answer), table_of(ask_exactly(job, query))) << seed << ": " << query.base;
    }
  }
}

TEST(CondensedRecords, MergeFromFilesAsInOnePass) {
  const TempFolder folder;
  Random random(3);
  // The cities are few in each file, and many in both.
  const auto trips = [&](int first_city) {
    std::string xml = "<trips>";
    for (int i = 0; i < 9000; ++i) {
      xml += fmt::format(
          "<trip km='{}' from='2024-01-{:02}' to='2024-02-01'><city> City number {} </city><by>{}</by></trip>",
          random.below(100000), 1 + random.below(28), first_city + i % 700,
          i % 3 == 0 ? "train" : "a borrowed bicycle");
    }
    return xml + "</trips>";
  };
  const std::vector files{folder.write("a.xml", trips(0)), folder.write("b.xml", trips(600))};
  for (const std::uint64_t size : {100000U, 1200000U, 5000000U}) {
    const auto stored = [&](const std::string& file) {
      return sketch_from_bytes(bytes_of(sketch_of(file, {.size = size})));
    };
    SketchData merged = stored(files[1]);
    merged.append(stored(files[0]));
    SketchData together = run_alone(job_for(files, {.size = size}));
    EXPECT_TRUE(stored_form(merged) == stored_form(together)) << size;
  }
}

TEST(Levels, HoldMoreRecordsTheLessTheyKeepOfEach) {
  const TempFolder folder;
  std::string xml = "<papers>";
  for (int i = 0; i < 20000; ++i) {
    xml += fmt::format("<paper year='{}' lang='{}'><title>On {} {}</title><text>{}</text></paper>", 1990 + i % 30,
                       i % 4 == 0 ? "de" : "en", repeat("long ", 20), i, repeat("words ", 100));
  }
  const SketchData sketch = sketch_of(folder.write("a.xml", xml + "</papers>"), {.size = 200000});
  const auto support = [&](const char* base) { return ask(sketch, {.base = base}).rows[0].support; };
  const std::uint64_t whole = support("//paper[contains(text, 'w')]");
  const std::uint64_t names = support("//paper[contains(title, 'On')]");
  const std::uint64_t facts = support("//paper[@lang != 'fr' and @year > 0 and string-length(text) > 0]");
  EXPECT_GT(whole, 50);
  EXPECT_GT(names, 5 * whole);
  EXPECT_GT(facts, 5 * names);
  EXPECT_EQ(support("//paper[title/text()]"), facts);
}

}  // namespace
}  // namespace statsreduce::test
