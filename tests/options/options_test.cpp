#include "options/query_options.hpp"
#include "support/checks.hpp"

namespace statsreduce::test {
namespace {

Query from_file(const std::string& text) { return read_query(Yaml::parse(text, "q.yaml"), {}, "name"); }

TEST(Options, OfAQueryFileAreThoseOfTheCommandLine) {
  const Query query = from_file(R"({name: n, base: "//a[@k='x']", by: [b, c], count: true, quantile: [0.9, "@v"],
      sort: key, limit: 3, from: nodes, ns: {p: u}, confidence: 0.9, error: 0.1, decimal-comma: true, thousands: .})");
  EXPECT_EQ(as_options(query),
            R"(--base '//a[@k='\''x'\'']' --by b --by c --count --quantile 0.9 @v --sort key --limit 3 --from nodes )"
            "--ns p=u --confidence 0.9 --error 0.1 --decimal-comma --thousands .");
}

TEST(Options, InAFileAreRefusedWithTheLine) {
  EXPECT_TRUE(refuses([] { from_file("base: a\nlimit: -1"); }, Fault::usage, "q.yaml:2: limit takes a whole number"));
  EXPECT_TRUE(refuses([] { from_file("base: a\nsum:"); }, Fault::usage, "sum needs a value"));
  EXPECT_TRUE(refuses([] { from_file("base: a\nsumm: b"); }, Fault::usage, "q.yaml:2: unknown key"));
}

}  // namespace
}  // namespace statsreduce::test
