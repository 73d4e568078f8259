#include "sketch/format/file.hpp"
#include "sketch/format/sections.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/stored_files.hpp"

namespace statsreduce::test {
namespace {

class SketchFile : public testing::Test {
 protected:
  /// The file as a later release might add to it.
  [[nodiscard]] std::string with_more(const std::vector<SectionEntry>& more, std::uint32_t nodes_version = 1) const {
    const auto set_version = [&](SectionEntry& entry, std::string& /*content*/) {
      if (entry.name == "nodes") entry.version = nodes_version;
    };
    return rewritten(bytes_of(sketch), set_version, more);
  }

  [[nodiscard]] SketchData with_damage_in(const std::string& section) const {
    std::string bytes = bytes_of(sketch);
    const SectionReader file(StoredBytes::in_memory(bytes));
    bytes.at(std::ranges::find(file.directory(), section, &SectionEntry::name)->offset + 10) ^= 1;
    return read_sketch(folder.write("b.srk", bytes));
  }

  TempFolder folder;
  Random random{1};
  SketchData sketch = sketch_of(folder.write("a.xml", plain_document(random, 30)), {.nodes = 40});
};

TEST_F(SketchFile, ComesBackWhole) {
  SketchData loaded = read_sketch(folder.write("a.srk", bytes_of(sketch)));
  EXPECT_EQ(stored_form(loaded), stored_form(sketch));
  loaded.append(SketchData(sketch.options));  // which makes its tables anew
  EXPECT_EQ(stored_form(loaded), stored_form(sketch));
}

TEST_F(SketchFile, RefusesAnyDamageAndAnyTruncation) {
  const std::string bytes = bytes_of(sketch);
  const auto is_refused = [&](const std::string& changed) {
    return refuses([&] { read_sketch(folder.write("b.srk", changed)).load_samples(); }, Fault::input,
                   "b.srk: the sketch is damaged");
  };
  // The last checksum holds nothing of the sketch. It is for readers that cannot check the sections.
  for (std::size_t at = 0; at < bytes.size() - 8; ++at) {
    std::string flipped = bytes;
    flipped[at] ^= 4;
    ASSERT_TRUE(is_refused(flipped)) << at;
  }
  for (std::size_t size = 0; size < bytes.size(); ++size) ASSERT_TRUE(is_refused(bytes.substr(0, size))) << size;
}

TEST_F(SketchFile, ReadsASampleOnlyForAQuestionThatNeedsIt) {
  const Query of_records{.base = "//*"};
  const Query of_nodes{.base = "//*", .from_nodes = true};
  EXPECT_EQ(ask(with_damage_in("nodes"), of_records).rows[0].values[0].estimate, 31);
  EXPECT_EQ(ask(with_damage_in("column/0/whole/0/0"), of_nodes).rows[0].values[0].estimate, 31);
  EXPECT_TRUE(refuses([&] { ask(with_damage_in("nodes"), of_nodes); }, Fault::input, "its section \"nodes\""));
  EXPECT_TRUE(refuses([&] { ask(with_damage_in("column/0/whole/0/0"), of_records); }, Fault::input, "b.srk"));
  EXPECT_TRUE(refuses([&] { bytes_of(with_damage_in("nodes")); }, Fault::input, "b.srk"));
}

TEST_F(SketchFile, ReadsOnlyTheColumnsThatAQueryNames) {
  sketch = sketch_of(folder.write("rows.xml", skewed_rows(random, 20000, 5, Law::pareto)), {.size = 50000});
  const Query of_groups{.base = "//r[@g != 'x']", .by = {"@g"}};
  const Query of_values{.base = "//r", .aggregates = {{Aggregate::sum, "@v"}}};
  // The names are @even, @g, @v, r and rows, and their columns count from 1.
  for (const char* unread :
       {"column/0/facts/0/3", "column/0/names/0/2", "column/0/whole/0/0", "entries/0/facts", "distinct"})
    EXPECT_EQ(ask(with_damage_in(unread), of_groups).rows.size(), 5) << unread;
  EXPECT_TRUE(refuses([&] { ask(with_damage_in("column/0/facts/0/3"), of_values); }, Fault::input, "b.srk"));
  for (const char* unread : {"column/0/facts/0/0", "column/0/names/0/0", "column/0/whole/0/0", "features/0", "nodes"})
    EXPECT_EQ(describe_sketch(with_damage_in(unread), {}).overview.elements, 20001) << unread;
}

TEST_F(SketchFile, WithRightChecksumsAndAnyContentGivesAResultOrAMessage) {
  SketchJob job = job_for({folder.write("b.xml", plain_document(random, 300))}, {.size = 1500, .nodes = 12});
  job.settings.rule = tiny_units(100);
  const std::string sound = bytes_of(run_alone(job));
  const std::size_t sections = SectionReader(StoredBytes::in_memory(sound)).directory().size();
  int messages = 0;
  for (int round = 0; round < 2000; ++round) {
    std::size_t before_it = random.below(sections);
    const std::string bytes = rewritten(sound, [&](SectionEntry& entry, std::string& content) {
      const bool is_of_sample = entry.name != "outline" && entry.name != "options";
      if (before_it-- == 0 && is_of_sample && !content.empty())
        content[random.below(content.size())] = static_cast<char>(random.below(256));
    });
    try {
      SketchData damaged = sketch_from_bytes(bytes);
      messages += use_in_every_way(damaged);
    } catch (const Error&) {
      ++messages;
    }
  }
  EXPECT_GT(messages, 500);
}

TEST_F(SketchFile, OfALaterReleaseOpensUnlessItNeedsThatRelease) {
  SketchData loaded = sketch_from_bytes(with_more({{.name = "thumbnails", .essential = false}}));
  EXPECT_EQ(stored_form(loaded), stored_form(sketch));
  const auto is_too_new = [](const std::string& bytes) {
    return refuses([&] { sketch_from_bytes(bytes); }, Fault::input, "use a newer statsreduce");
  };
  EXPECT_TRUE(is_too_new(with_more({{"indexes"}})));
  EXPECT_TRUE(is_too_new(with_more({}, 2)));
  auto stratum = sketch.strata.extract(SampleRules::current());
  ++stratum.key().draws;
  sketch.strata.insert(std::move(stratum));
  EXPECT_TRUE(is_too_new(bytes_of(sketch)));
}

TEST(Format1, HasTheRulesOfTodayButForItsAllowances) {
  // When this fails, the rules have changed: that is allowed, but for `draws`, without which no old sample can be read.
  const SketchData old = read_sketch(STATSREDUCE_FIXTURES "/format-1/sampled.srk");
  ASSERT_EQ(old.strata.size(), 1);
  SampleRules rules = old.strata.begin()->first;
  EXPECT_EQ(rules.revision, 1);
  rules.revision = SampleRules::current().revision;
  rules.allowances = SampleRules::current().allowances;
  EXPECT_TRUE(rules == SampleRules::current());
}

}  // namespace
}  // namespace statsreduce::test
