#include "sketch/format/file.hpp"
#include "sketch/format/sections.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

std::string bytes_of(const SketchData& sketch) {
  std::string bytes;
  write_sketch(sketch, [&](std::string_view part) { bytes += part; });
  return bytes;
}

class SketchFile : public testing::Test {
 protected:
  /// The file as docs/file-format.md lays it out, and as a later release might add to it.
  [[nodiscard]] std::string written_by_hand(const std::vector<SectionEntry>& more,
                                            std::uint32_t nodes_version = 1) const {
    std::string bytes;
    SectionWriter file([&](std::string_view part) { bytes += part; }, 1);
    const auto& [rules, stratum] = *sketch.strata.begin();
    file.add({"options"}, sketch.options, false);
    file.add({"outline"}, static_cast<const Outline&>(sketch));
    file.add({"strata"}, std::map<SampleRules, Stratum::Extent>{{rules, stratum.extent}});
    file.add({"records/0"}, *stratum.sample);
    file.add({"nodes", nodes_version}, *sketch.nodes);
    for (const SectionEntry& entry : more) file.add(entry, std::string("anything"));
    file.finish();
    return bytes;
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
  EXPECT_EQ(bytes_of(sketch), written_by_hand({}));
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
  EXPECT_EQ(ask(with_damage_in("records/0"), of_nodes).rows[0].values[0].estimate, 31);
  EXPECT_TRUE(refuses([&] { ask(with_damage_in("nodes"), of_nodes); }, Fault::input, "its section \"nodes\""));
  EXPECT_TRUE(refuses([&] { ask(with_damage_in("records/0"), of_records); }, Fault::input, "b.srk"));
  EXPECT_TRUE(refuses([&] { bytes_of(with_damage_in("nodes")); }, Fault::input, "b.srk"));
}

TEST_F(SketchFile, OfALaterReleaseOpensUnlessItNeedsThatRelease) {
  SketchData loaded = sketch_from_bytes(written_by_hand({{.name = "thumbnails", .essential = false}}));
  EXPECT_EQ(stored_form(loaded), stored_form(sketch));
  const auto is_too_new = [](const std::string& bytes) {
    return refuses([&] { sketch_from_bytes(bytes); }, Fault::input, "use a newer statsreduce");
  };
  EXPECT_TRUE(is_too_new(written_by_hand({{"columns"}})));
  EXPECT_TRUE(is_too_new(written_by_hand({}, 2)));
  auto stratum = sketch.strata.extract(SampleRules::current());
  ++stratum.key().draws;
  sketch.strata.insert(std::move(stratum));
  EXPECT_TRUE(is_too_new(bytes_of(sketch)));
}

TEST(Format1, HasTheRulesOfTodayButForTheirRevision) {
  // When this fails, the rules have changed: that is allowed, but for `keys`, without which no old sample can be read.
  const SketchData old = read_sketch(STATSREDUCE_FIXTURES "/format-1/sampled.srk");
  ASSERT_EQ(old.strata.size(), 1);
  SampleRules rules = old.strata.begin()->first;
  EXPECT_EQ(rules.revision, 1);
  rules.revision = SampleRules::current().revision;
  EXPECT_TRUE(rules == SampleRules::current());
}

}  // namespace
}  // namespace statsreduce::test
