// Rows and subsets must not depend on where the input is cut, even if a cut is a wrong guess.
#include <fmt/core.h>

#include "api/extract_job.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/events.hpp"
#include "support/threads_as_ranks.hpp"

namespace statsreduce::test {
namespace {

struct Layout {
  std::size_t ranks;
  unsigned threads;
  bool keep_going = false;
};

std::string extracted(const std::vector<std::string>& files, const Extraction& extraction, Layout layout) {
  std::string bytes;
  on_ranks(layout.ranks, [&](Transport& transport) {
    OpenCollection source(
        {files.begin(), files.end()},
        {.read = {.threads = layout.threads}, .keep_going = layout.keep_going, .transport = &transport});
    source.job.settings.rule = tiny_units(60);
    source.job.policy.least_piece = 300;
    ExtractJob(source, extraction, std::filesystem::path(files[0]).parent_path())
        .write_one_file([&](std::string_view part) { bytes += part; });
  });
  return bytes;
}

/// Groups of numbered rows, with false ones in comments and CDATA between them. Adds the true ones to `csv`.
std::string rows_and_decoys(Random& random, std::string& csv) {
  std::string xml = "<r>";
  for (std::uint64_t group = 0, groups = 1 + random.below(4); group < groups; ++group) {
    xml += fmt::format("<g n='{}'>", group);
    for (std::uint64_t rows = 1 + random.below(200); rows > 0; --rows) {
      const std::uint64_t value = random.below(1000);
      csv += fmt::format("{},{},{},{}\n", value, group, 1 + std::ranges::count(xml, '\n'), xml.size());
      xml += fmt::format("<a>{}</a>\n", value);
      const std::string decoys = repeat("<a>0</a>\n", random.below(120));
      if (random.below(60) == 0) xml += random.below(2) == 0 ? "<!--" + decoys + "-->" : "<![CDATA[" + decoys + "]]>";
    }
    xml += "</g>";
  }
  return xml + "</r>";
}

TEST(Extract, GivesEachRowOnceAndInOrderOnAnyLayout) {
  const TempFolder folder;
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    Random random(seed);
    std::string csv = "v,n,line,offset\n";
    std::vector<std::string> files;
    for (const char* name : {"c.xml", "a.xml", "b.xml"})
      files.push_back(folder.write(name, rows_and_decoys(random, csv)));
    const Extraction places{.base = "a", .select = {". as v", "../@n as n", "$line as line", "$offset as offset"}};
    const Extraction values{.base = "a", .select = {"."}, .format = RowFormat::jsonl};
    const Extraction subset{.base = "a", .where = {". < 300"}, .format = RowFormat::xml};
    Extraction first = places;
    first.limit = 1 + random.below(static_cast<std::uint64_t>(std::ranges::count(csv, '\n')) - 1);
    const std::string jsonl = extracted(files, values, {1, 1});
    const std::string xml = extracted(files, subset, {1, 1});
    EXPECT_TRUE(expat_accepts(xml));
    for (const Layout layout : {Layout{1, 1}, {1, 2}, {1, 7}, {2, 1}, {5, 3}, {1, 4, true}}) {
      SCOPED_TRACE(fmt::format("seed {}, {} ranks, {} threads", seed, layout.ranks, layout.threads));
      ASSERT_EQ(extracted(files, places, layout), csv);
      ASSERT_EQ(extracted(files, values, layout), jsonl);
      ASSERT_EQ(extracted(files, subset, layout), xml);
      const std::string start = extracted(files, first, layout);
      ASSERT_TRUE(csv.starts_with(start));
      ASSERT_EQ(std::ranges::count(start, '\n'), *first.limit + 1);
    }
  }
}

TEST(Extract, WritesAnAwkwardDocumentAsItself) {
  const TempFolder folder;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const std::string xml = hostile_document(random, 20);
    std::string written;
    Collection({Source::memory(xml)}).extract({.base = "/*", .format = RowFormat::xml}, [&](std::string_view part) {
      written += part;
    });
    ASSERT_EQ(expat_events(written), expat_events(xml)) << xml;
  }
}

}  // namespace
}  // namespace statsreduce::test
