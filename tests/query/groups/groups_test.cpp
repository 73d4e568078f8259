#include <fmt/core.h>

#include <numeric>

#include "statsreduce/statsreduce.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/threads_as_ranks.hpp"

namespace statsreduce::test {
namespace {

/// 3 files of 1,000 rows, with 1,500 ids in all and 10 values.
std::vector<Source> three_files(const TempFolder& folder, std::string_view last_value = "1") {
  std::vector<Source> files;
  for (int file = 0; file < 3; ++file) {
    std::string xml = "<r>";
    for (int i = 0; i < 999; ++i) xml += fmt::format("<a id='{}' v='{}'/>", file * 250 + i, i % 10);
    xml += fmt::format("<a id='{}' v='{}'/></r>", file * 250 + 999, file == 2 ? last_value : "1");
    files.emplace_back(folder.write(fmt::format("{}.xml", file), xml));
  }
  return files;
}

/// Whether the query went to a sketch.
bool falls_back(const std::vector<Source>& files, const Query& query, std::uint64_t most, std::size_t ranks,
                unsigned threads) {
  struct : Listener {
    void note(std::string_view text) override {
      fell_back |= text.starts_with("From a sketch, because an exact answer");
    }
    bool fell_back = false;
  } heard;
  on_ranks(ranks, [&](Transport& transport) {
    Collection(files,
               {.read = {.threads = threads}, .listener = &heard, .transport = &transport, .most_exact_values = most})
        .query(query);
  });
  return heard.fell_back;
}

TEST(Groups, AreCountedAgainstTheirLimitOverTheWholeInput) {
  const TempFolder folder;
  const std::vector<Source> files = three_files(folder);
  const std::vector<std::pair<Query, std::uint64_t>> needs{
      {{.base = "a", .by = {"@id"}}, 1500},
      {{.base = "a", .aggregates = {{Aggregate::median, "@v"}}}, 1 + 3000},
      {{.base = "a", .aggregates = {{Aggregate::distinct, "@id"}}}, 1 + 1500}};
  for (const auto& [query, need] : needs) {
    for (const auto& [ranks, threads] : {std::pair(1U, 1U), {1U, 3U}, {3U, 1U}}) {
      EXPECT_FALSE(falls_back(files, query, need, ranks, threads));
      EXPECT_TRUE(falls_back(files, query, need - 1, ranks, threads));
    }
  }
}

TEST(Groups, LetABadValueStopTheQueryEvenPastTheirLimit) {
  const TempFolder folder;
  Collection collection(three_files(folder, "x"), {.most_exact_values = 10});
  const Query query{.base = "a", .by = {"@id"}, .aggregates = {{Aggregate::sum, "@v"}}};
  EXPECT_TRUE(refuses([&] { collection.query(query); }, Fault::usage, "2.xml, from byte"));
}

TEST(StandardDeviation, HasIntervalsThatHoldAboutAnUnbiasedEstimate) {
  const TempFolder folder;
  for (const Law law : {Law::lognormal, Law::pareto, Law::signed_values, Law::spiky}) {
    Random random(7);
    const std::string file = folder.write("a.xml", skewed_rows(random, 20000, 3, law));
    const Query query{.base = "r[@g]", .by = {"@g"}, .aggregates = {{Aggregate::stddev, "@v"}}, .sort = "key"};
    const Answer truth = query_exactly({file}, query);
    double intervals = 0;
    double covered = 0;
    std::vector<double> errors;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      const Answer answer = Sketch::build({file}, {.size = 100 << 10, .seed = seed, .nodes = 0}).query(query);
      for (std::size_t i = 0; i < truth.rows.size(); ++i) {
        const Value& value = answer.rows.at(i).values[0];
        const double real = estimate_of(truth.rows[i].values[0]);
        ++intervals;
        covered += covers(value, real) ? 1 : 0;
        errors.push_back(estimate_of(value) / real - 1);
        EXPECT_TRUE(!value.exact && value.high);
      }
    }
    EXPECT_GE(covered / intervals, 0.95);
    EXPECT_NEAR(std::reduce(errors.begin(), errors.end()) / intervals, 0, 0.02);
  }
}

}  // namespace
}  // namespace statsreduce::test
