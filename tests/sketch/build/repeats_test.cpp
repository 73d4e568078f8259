#include <fmt/format.h>

#include "outline/path_index.hpp"
#include "sketch/format/file.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

/// Writes records whose children come in varying order and seldom twice, and notes the truth as it goes.
class Records {
 public:
  struct Odds {
    std::uint64_t names = 0;
    std::uint64_t swap = 0;  ///< One element in so many has two children swapped.
    std::uint64_t repeat = 0;
  };

  Records(Random& random, Odds odds, std::size_t bytes) : random_(random), odds_(odds) {
    while (xml.size() < bytes) add("/r", "e", odds.names > 10 ? 1 : 2);
    xml += "</r>";
  }

  std::string xml = "<r>";
  std::set<std::string> repeating{"/r/e"};
  std::set<std::string> mixed;

 private:
  std::vector<std::string> child_names() {
    std::vector<std::string> names;
    for (std::uint64_t i = 0; i < odds_.names; ++i) {
      if (random_.below(4) > 0) names.push_back(fmt::format("n{}", i));
    }
    if (names.empty()) return names;
    const auto any = [&] { return names.begin() + static_cast<std::ptrdiff_t>(random_.below(names.size())); };
    for (std::uint64_t i = 0; i <= odds_.names / 4; ++i) {
      if (random_.below(odds_.swap) == 0) std::iter_swap(any(), any());
    }
    if (random_.below(odds_.repeat) == 0) {
      const std::string again = *any();
      names.insert(any(), again);
    }
    return names;
  }

  void add(const std::string& above, const std::string& name, int levels) {
    const std::string path = above + '/' + name;
    const std::vector<std::string> children = levels > 0 ? child_names() : std::vector<std::string>();
    xml += fmt::format("<{}>{}", name, children.empty() && random_.below(2) == 0 ? "1" : "");
    std::set<std::string> seen;
    for (const std::string& child : children) {
      if (!seen.insert(child).second) repeating.insert(path + '/' + child);
      add_filling(path);
      add(path, child, levels - 1);
    }
    if (!children.empty()) add_filling(path);
    xml += fmt::format("</{}>", name);
  }

  void add_filling(const std::string& path) {
    static const std::vector<std::string> blanks{"\n\t ", repeat(" ", 70), "<!-- x -->", "&#32;", "<![CDATA[ ]]>"};
    static const std::vector<std::string> texts{"x", " *", "\xC2\xA0", repeat(" ", 40) + "x", "<![CDATA[x]]>"};
    if (random_.below(20) == 0) xml += pick(random_, blanks);
    if (random_.below(8000) > 0) return;
    xml += pick(random_, texts);
    mixed.insert(path);
  }

  Random& random_;
  Odds odds_;
};

/// Returns how many paths were cleared that lie on a cycle.
int expect_truth(const PathNode& summary, const Records& records) {
  const PathIndex index(summary);
  int cleared = 0;
  for (PathId id = 1; id < index.size(); ++id) {
    const PathNode& parent = *index[index[id].parent].node;
    const std::string name(index[id].name);
    const bool repeats = records.repeating.contains(index.text(id));
    if (repeats || parent.containers == 0) {
      EXPECT_EQ(parent.may_repeat(name), repeats) << index.text(id);
    }
    EXPECT_EQ(index[id].node->is_mixed, records.mixed.contains(index.text(id))) << index.text(id);
    const auto goes_both_ways = [&](const auto& pair) {
      return pair.first == name && parent.successions.contains({pair.second, name});
    };
    if (!parent.may_repeat(name) && std::ranges::any_of(parent.successions, goes_both_ways)) ++cleared;
  }
  return cleared;
}

TEST(Repeats, AndMixedTextEqualBruteForceOnAnyThreadsAndCuts) {
  const TempFolder folder;
  int cleared = 0;
  for (std::uint64_t seed = 0; seed < 72; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Records::Odds odds{.names = std::array{3U, 6U, 45U}[seed % 3],  // the last has too many orders to list
                             .swap = std::array{1U, 30U, 1000U}[seed / 3 % 3],
                             .repeat = std::array{40U, 700U}[seed / 9 % 2]};
    const Records records(random, odds, 150'000);
    SketchJob job = job_for({folder.write("a.xml", records.xml)}, {.size = 2000, .nodes = 10});
    job.settings.rule = tiny_units(std::array{60U, 400U, 5000U, 5000U}[seed / 18]);
    SketchData one = run_alone(job);
    cleared += expect_truth(one.summary, records);
    job.policy.least_piece = 2000 + random.below(20000);
    job.settings.scan.batch_bytes = 64 + random.below(1000);
    SketchData several = run_alone(job, static_cast<unsigned>(1 + seed % 5));
    EXPECT_TRUE(stored_form(one) == stored_form(several));
  }
  EXPECT_GT(cleared, 200);
}

TEST(Repeats, AreFoundInARecordDuringWhichTheScannerForgets) {
  const TempFolder folder;
  std::string filler;  // more transitions than the automaton holds
  for (std::size_t i = 0; i < 130'000; ++i)
    filler += fmt::format("<f{}{}>1</f>", repeat(" ", i % 370), repeat("\t", i / 370));
  const std::string xml = "<r><e><c/><b/></e><e><a>1</a><b>" + filler + "</b><c>1</c><a>1</a></e></r>";
  const SketchData sketch = sketch_of(folder.write("a.xml", xml), {.size = 2000, .record = "e"});
  const PathNode& record = *sketch.summary.find("r")->find("e");
  ASSERT_EQ(record.containers, 0);
  EXPECT_TRUE(record.may_repeat("a"));
  EXPECT_FALSE(record.may_repeat("b"));
  EXPECT_FALSE(record.may_repeat("c"));
}

TEST(Repeats, GoByCyclesInFormat1) {
  const SketchData old = read_sketch(STATSREDUCE_FIXTURES "/format-1/orders.srk");
  const PathIndex index(old.summary);
  for (PathId id = 1; id < index.size(); ++id) EXPECT_EQ(index[id].node->repeats, !index[id].is_attribute());
}

}  // namespace
}  // namespace statsreduce::test
