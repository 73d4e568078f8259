#include <fmt/core.h>
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/events.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

/// Reads the file as two pieces, as threads would: the second counts only if the first confirms the cut.
SketchData cut_in_two(const SketchJob& job, const Input& input, const Cut& cut, int& confirmed) {
  const auto first = job.pass().make_reader(job.settings);
  const std::optional<Cut> end = first->read({&input, nullptr, {&cut, 1}});
  const Partial sketch = first->take();
  if (end) {
    const auto second = job.pass().make_reader(job.settings);
    second->read({&input, &cut});
    sketch->merge(std::move(*second->take()));
    ++confirmed;
  }
  sketch->complete();
  return std::move(Boxed<SketchData>::unbox(*sketch));
}

TEST(Pieces, ACutAtAnyByteGivesTheUncutSketch) {
  const TempFolder folder;
  std::vector<std::string> documents{"<r>" + repeat("<r/><r><r/></r>", 20) + "</r>",
                                     "<r>" + repeat("<a><![CDATA[</a><a>]]></a><!--<a/>--><?p <a/>?>", 8) + "</r>"};
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Random random(seed);
    documents.push_back(seed < 3 ? hostile_document(random, 12) : plain_document(random, 40));
  }
  int confirmed = 0;
  for (const std::string& xml : documents) {
    const Input input = list_inputs(folder.write("a.xml", xml)).at(0);
    SketchJob job = job_for({input.path}, {.size = 300, .nodes = 12});
    job.settings.rule = tiny_units(24);
    SketchData uncut = run_alone(job);
    const std::string expected = stored_form(uncut);
    for (std::uint64_t near = 1; near < xml.size(); ++near) {
      const std::array surveys{survey_tags(input.path, 0, near), survey_tags(input.path, near, near)};
      for (const std::optional<Cut>& cut : {guess_cut(input.path, xml.size(), near, true, job.settings.rule),
                                            cut_after_surveys(input.path, surveys, job.settings.rule),
                                            std::optional(Cut{near, {xml.find("<r")}, "a"})}) {
        SketchData joined = cut ? cut_in_two(job, input, *cut, confirmed) : run_alone(job);
        ASSERT_EQ(stored_form(joined), expected) << "cut near " << near << " of " << xml;
      }
    }
  }
  EXPECT_GT(confirmed, 1000);
}

TEST(Pieces, OneThatStartsInACommentDoesNotCount) {
  const TempFolder folder;
  const std::string rows = repeat("<a>1</a>\n", 300);
  SketchJob job = job_for({folder.write("a.xml", "<r>" + rows + "<!--" + rows + rows + "-->" + rows + "</r>")});
  job.settings.rule = tiny_units(24);
  job.policy.least_piece = 500;
  for (unsigned threads = 2; threads <= 6; ++threads)
    EXPECT_EQ(run_alone(job, threads).summary.elements(), 601) << threads;
}

TEST(Sketch, DoesNotDependOnThreadsOrOnWhatOverflows) {
  const TempFolder folder;
  Random random(5);
  std::string many_names = "<r>";
  std::string many_keys = "<r>";
  for (int i = 0; i < 60000; ++i) {
    many_names += fmt::format("<a><n{0} x='{1}'>{0}</n{0}></a>", random.below(40000), i % 7);
    many_keys += fmt::format("<a d='{}'><t k='key{}' v='{}'/></a>", format_time(i * 9e4),
                             random.below(i % 2 == 0 ? 20 : 30000), i % 300);
  }
  std::string any_order = "<r>";
  for (int i = 0; i < 60000; ++i) any_order += fmt::format("<n{0} x='{1}'>{1}</n{0}>", random.below(60), i % 7);
  for (const std::string& xml : {any_order + "</r>", many_names + "</r>", many_keys + "</r>",
                                 hostile_document(random, 20000), plain_document(random, 60000)}) {
    SketchJob job = job_for({folder.write("a.xml", xml), folder.write("b.xml", plain_document(random, 500))},
                            {.size = 100000, .nodes = 300});
    job.settings.rule = tiny_units(300);
    job.policy.least_piece = 50000;
    SketchData one = run_alone(job);
    SketchData five = run_alone(job, 5);
    EXPECT_TRUE(stored_form(one) == stored_form(five)) << xml.substr(0, 100);
    const std::string events = expat_events(xml).value_or("");
    const auto opens =
        std::ranges::count_if(split(events, kEventEnd), [](std::string_view event) { return event[0] == '('; });
    EXPECT_EQ(one.summary.elements(), 501 + opens);
  }
}

/// Sorts, tables and buffers change their method with size, so these samples hold tens of thousands of units.
TEST(Sketch, IsInDocumentOrderAndTheSameOnAnyThreadsWhenItIsLarge) {
  const TempFolder folder;
  Random random(6);
  std::vector<std::string> files;
  for (const std::size_t rows : {150000U, 700U, 60000U})
    files.push_back(folder.write(fmt::format("{}.xml", rows), skewed_rows(random, rows, 2000, Law::lognormal)));
  for (const std::uint64_t size : {7U << 20, 32U << 20}) {
    SketchJob job = job_for(files, {.size = size});
    job.policy.least_piece = 200000;
    std::string on_one_thread;
    for (const unsigned threads : {1U, 3U, 8U}) {
      SketchData sketch = run_alone(job, threads);
      ASSERT_GT(sketch.sampled_units().size(), 40000);
      EXPECT_TRUE(std::ranges::is_sorted(sketch.sampled_units(), {},
                                         [](const KeptUnit& unit) { return std::pair(unit.shard, unit.offset); }));
      if (threads == 1) on_one_thread = stored_form(sketch);
      EXPECT_TRUE(threads == 1 || stored_form(sketch) == on_one_thread) << size << " bytes, " << threads << " threads";
      if (!sketch.is_whole()) continue;
      EXPECT_EQ(ask(sketch, {.base = "/rows/r[last()]"}).rows[0].values[0].estimate, 3);
    }
  }
}

}  // namespace
}  // namespace statsreduce::test
