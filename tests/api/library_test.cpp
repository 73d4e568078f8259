#include <fmt/core.h>
#include <sstream>
#include <thread>
#include "statsreduce/statsreduce.hpp"
#include "support/checks.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

// These use only the public headers, as a user's program does.

/// `<e t="i" k="k0 to k3" v="i mod 100"/>` for each i.
std::string events(int count) {
  std::string xml = "<log>";
  for (int i = 0; i < count; ++i) xml += fmt::format("<e t='{}' k='k{}' v='{}'/>\n", 1'000'000 + i, i % 4, i % 100);
  return xml + "</log>";
}

double only_value(const Answer& answer) { return estimate_of(answer.rows.at(0).values.at(0)); }

Sketch sketch_in_memory(const std::string& xml, const std::string& name = "memory", SketchChoices choices = {}) {
  return Collection({Source::memory(xml, name)}, {.sketch = std::move(choices)}).sketch();
}

const Query kSum{.base = "//e", .aggregates = {{Aggregate::sum, "@v"}}};

TEST(Library, ReadsAFileMemoryAndStreamsAlike) {
  const TempFolder folder;
  const std::string xml = events(1000);
  std::istringstream stream(xml);
  std::string_view rest = xml;
  const auto byte_by_byte = [&](std::span<char> buffer) {
    const std::size_t got = rest.copy(buffer.data(), 1);
    rest.remove_prefix(got);
    return got;
  };
  Collection all(
      {folder.write("a.xml", xml), Source::memory(xml), Source::stream(stream), Source::stream(byte_by_byte, "f")});
  const Answer answer = all.query_exactly({.base = "//e", .by = {"$file"}, .aggregates = kSum.aggregates});
  ASSERT_EQ(answer.rows.size(), 4);
  for (const Row& row : answer.rows) EXPECT_EQ(row.values[0].estimate, 49500);
  EXPECT_TRUE(refuses([&] { all.sketch(); }, Fault::usage, "one pass only"));
}

TEST(Library, NamesTheSourceAndLineOfBadXmlAndPassesOnTheCallersOwnException) {
  EXPECT_TRUE(refuses([] { sketch_in_memory("<a>\n<b></a>", "mine"); }, Fault::input, "mine:2"));
  struct Own : std::exception {};
  const auto failing = [](std::span<char>) -> std::size_t { throw Own(); };
  EXPECT_THROW(Collection({Source::stream(failing)}).sketch(), Own);
}

TEST(Library, AMedianIsTheMiddleWhateverFractionComesWithIt) {
  const std::string xml = events(1000);
  const Query query{.base = "//e", .aggregates = {{Aggregate::median, "@v", 0.9}, {Aggregate::quantile, "@v", 0.9}}};
  for (const Answer& answer :
       {sketch_in_memory(xml).query(query), Collection({Source::memory(xml)}).query_exactly(query)}) {
    EXPECT_NEAR(estimate_of(answer.rows[0].values[0]), 49.5, 0.5);
    EXPECT_NEAR(estimate_of(answer.rows[0].values[1]), 89.5, 0.5);
  }
}

TEST(Library, ASketchGoesToBytesAndToAFileAndMerges) {
  const TempFolder folder;
  const Sketch first = sketch_in_memory(events(1000), "first");
  first.save(folder.path("a.srk"));
  EXPECT_EQ(Sketch::load(folder.path("a.srk")).to_bytes(), first.to_bytes());
  Sketch both = Sketch::from_bytes(first.to_bytes());
  both.merge(sketch_in_memory(events(200), "second"));
  EXPECT_EQ(only_value(both.query(kSum)), 49500 + 9900);
  EXPECT_TRUE(refuses([&] { both.merge(sketch_in_memory("<a/>", "third", {.seed = 2})); }, Fault::usage, "--seed"));
  EXPECT_EQ(both.elements(), 1202);
  EXPECT_TRUE(refuses([] { Sketch::from_bytes("<a>not a sketch</a>"); }, Fault::input, "damaged"));
}

TEST(Library, ALoadedSketchAnswersOnSeveralThreadsAtOnce) {
  const Sketch made = sketch_in_memory(events(20000), "memory", {.size = 50000});
  const Query query{.base = "//e[@v > 10]", .aggregates = kSum.aggregates};
  const double expected = only_value(made.query(query));
  const Sketch loaded = Sketch::from_bytes(made.to_bytes());
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads)
    thread = std::jthread([&] { EXPECT_EQ(only_value(loaded.query(query)), expected); });
}

TEST(Library, DescribesSamplesAndCompares) {
  const Sketch sketch = sketch_in_memory(events(1000));
  const Description description = sketch.describe();
  EXPECT_EQ(description.overview.elements, 1001);
  const FieldDescription& keys = description.paths.at(0).children.at(0).children.at(0).field;
  EXPECT_EQ(std::pair(keys.values.size(), keys.values.at(0).count), std::pair(4UL, 250UL));
  for (const Outcome& outcome : sketch.query_each(description.suggestions)) EXPECT_FALSE(outcome.error);

  std::string sample;
  sketch.write_sample([&](std::string_view bytes) { sample += bytes; });
  EXPECT_EQ(only_value(sketch_in_memory(sample).query(kSum)), 49500);

  EXPECT_EQ(sketch.stats({.radius = 0, .root = "log"}).rows.size(), 1);
  EXPECT_EQ(sketch.compare(sketch).path_distance, 0);
  EXPECT_DOUBLE_EQ(sketch.compare(sketch_in_memory("<other/>")).path_distance, 2);
}

TEST(Library, Validates) {
  const std::string dtd = "<!DOCTYPE r [<!ELEMENT r (a*)><!ELEMENT a EMPTY>]>";
  EXPECT_TRUE(sketch_in_memory(dtd + "<r><a/></r>").validate().valid);
  const std::string invalid = dtd + "<r><a/>\n<a><a/></a></r>";
  EXPECT_FALSE(sketch_in_memory(invalid).validate().valid);
  EXPECT_EQ(Collection({Source::memory(invalid)}).validate_exactly().violations.at(0).element, "/r/a");
}

TEST(Library, CountsSubwords) {
  const Ustat ustat = Collection({Source::memory("000111")}).word_stats({.radius = 2, .exact = true});
  EXPECT_EQ(ustat.population, 5);
  EXPECT_EQ(ustat.rows.size(), 3);
}

TEST(Library, HandsOverEachWindowOfAStreamAsItCloses) {
  std::istringstream stream(events(400));
  const WindowQuery query{.sides = {{{"//e", "@k", "@t", 1.0}}}, .window = "100s", .slide = "100s", .points = {"k1"}};
  std::vector<Row> rows;
  const auto keep = [&](const Answer& closed) { rows.insert(rows.end(), closed.rows.begin(), closed.rows.end()); };
  const Answer last = Collection({Source::stream(stream)}).windows(query, keep);
  EXPECT_EQ(rows.size(), 3);
  keep(last);
  ASSERT_EQ(rows.size(), 4);
  for (const Row& row : rows) EXPECT_TRUE(covers(row.values[0], 25));
}

TEST(Library, ReportsProgressAndStopsWhenCancelled) {
  const TempFolder folder;
  const std::string xml = events(1000);
  Progress progress;
  std::ignore = Collection({folder.write("a.xml", xml)}, {.progress = &progress}).sketch();
  EXPECT_EQ(progress.bytes_read, xml.size());
  EXPECT_EQ(progress.bytes_planned, xml.size());

  int reads = 0;
  const auto endless = [&](std::span<char> buffer) {
    if (++reads == 1000) progress.cancelled = true;
    return std::string_view(reads == 1 ? "<r>" : "<a/>").copy(buffer.data(), buffer.size());
  };
  EXPECT_THROW(Collection({Source::stream(endless)}, {.keep_going = true, .progress = &progress}).sketch(), Cancelled);
  EXPECT_EQ(reads, 1000);
}

TEST(Library, TellsItsListenerWhatWasLeftOut) {
  struct Warnings : Listener {
    void warn(std::string_view text) override { all += text; }
    std::string all;
  } warnings;
  Collection collection({Source::memory("<e v='5'/>", "good"), Source::memory("<e v='7'>", "bad")},
                        {.keep_going = true, .listener = &warnings});
  const Answer answer = collection.query_exactly(kSum);
  EXPECT_EQ(only_value(answer), 5);
  EXPECT_EQ(answer.left_out.size(), 1);
  EXPECT_NE(warnings.all.find("bad"), std::string::npos);
}

TEST(Library, RunsTheExampleWithItsTopologyAndQueryFile) {
  const TempFolder folder;
  generate_orders(folder.path("example"), 2000);
  const QueryFile file = read_query_file(folder.path("example/queries.yaml"));
  Collection collection({}, {.topology = folder.path("example/cluster.yaml")});
  const Sketch sketch = collection.sketch();
  const std::vector<Outcome> outcomes = sketch.query_each(file.queries);
  EXPECT_EQ(render_outcomes(outcomes, {}), render_outcomes(collection.query_each_exactly(file.queries), {}));
  EXPECT_EQ(only_value(sketch.query({.base = "//order"})), 2000);
  EXPECT_NE(render_report(sketch.describe({.histograms = true}), "Orders", outcomes).find("U.K."), std::string::npos);
}

TEST(Library, KnowsMemoryAtAnyPlaceInAList) {
  const std::string xml = events(10);
  Sketch one = sketch_in_memory(xml, "a");
  EXPECT_THROW(one.merge(Collection({Source::memory("<log/>", "b"), Source::memory(xml, "a")}).sketch()), Error);
}

TEST(Library, ReadsAStreamThatThrowsAtItsEnd) {
  std::istringstream stream(events(100));
  stream.exceptions(std::ios::failbit | std::ios::badbit);
  EXPECT_EQ(only_value(Collection({Source::stream(stream)}).query_exactly(kSum)), 4950);
}

TEST(Library, SavesOverNoXml) {
  const TempFolder folder;
  const std::string path = folder.write("a.xml", events(10));
  EXPECT_THROW(Sketch::build({path}).save(path), Error);
  EXPECT_EQ(Sketch::build({path}).elements(), 11);
}

TEST(Library, RefusesACountWithAMeasure) {
  EXPECT_THROW(check(Query{.base = "//e", .aggregates = {{Aggregate::count, "@v"}}}), Error);
}

TEST(Library, PlansEnergy) {
  const EnergyPlan plan = plan_energy(STATSREDUCE_FIXTURES "/../../configs/plan-point.yaml");
  EXPECT_TRUE(plan.chosen.feasible);
  EXPECT_LE(plan.chosen.joules, plan.full_speed.joules);
}

}  // namespace
}  // namespace statsreduce::test
