#include <fmt/core.h>
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/events.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

/// The summary, made from Expat's events by brute force.
PathNode summary_by_expat(const std::string& xml) {
  PathNode root;
  std::vector<std::pair<PathNode*, std::optional<std::string>>> open{{&root, {}}};  // with the text of a leaf so far
  const std::string events = expat_events(xml).value_or("");
  const auto add = [](PathNode& node, std::string_view value) {
    node.unkeyed.add(trim(value), parse_value(trim(value)), 1);
  };
  for (const std::string_view event : split(events, kEventEnd)) {
    if (event[0] == '(') {
      open.back().second.reset();
      ++open.emplace_back(&open.back().first->child(event.substr(1)), "").first->count;
    } else if (event[0] == '@') {
      PathNode& attribute = open.back().first->child(event.substr(0, event.find('=')));
      ++attribute.count;
      add(attribute, event.substr(event.find('=') + 1));
    } else if (event[0] == '"') {
      if (open.back().second) open.back().second = event.substr(1);
    } else {
      add(*open.back().first, open.back().second.value_or(""));
      open.pop_back();
    }
  }
  return root;
}

void expect_same(const PathNode& ours, const PathNode& truth, const std::string& path) {
  const auto facts = [](const PathNode& node) {
    const FieldStats field = node.field();
    return std::tuple(node.count, node.children.size(), field.numbers.count, field.numbers.low, field.numbers.high,
                      field.comma_numbers.count, field.missing, field.texts, field.times.first(), field.times.last(),
                      field.months.counts);
  };
  ASSERT_EQ(facts(ours), facts(truth)) << path;
  EXPECT_TRUE(ours.field().values.counts == truth.field().values.counts ||
              (ours.field().values.many && (truth.field().values.counts.size() > 256 || ours.other_keys.count() > 0)))
      << path;
  for (const auto& [name, child] : truth.children)
    expect_same(ours.children.at(name), child, fmt::format("{}/{}", path, name));
}

TEST(Summary, EqualsABruteForceCount) {
  const TempFolder folder;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const std::string xml = hostile_document(random, 300);
    expect_same(sketch_of(folder.write("a.xml", xml), {.size = 2000}).summary, summary_by_expat(xml), "");
  }
}

TEST(Summary, ReadsEverySpellingOfANumberOrDateInAFieldThatHasMany) {
  const TempFolder folder;
  Random random(1);
  const std::vector<std::string> odd{"+5",    " 7 ",    "1e3",   "-.5",    "5.",
                                     ".",     "-",      "1.2.3", "1,5",    "NaN",
                                     "n/a",   "&#49;2", "0007",  "2024-1", "99999999999999999",
                                     "1e999", "none"};
  for (int round = 0; round < 30; ++round) {
    std::string xml = "<r>";
    for (int i = 0; i < 1500; ++i) {
      const double size = std::pow(10, round % 15) * random.normal();
      const std::uint64_t minute = random.below(100000);
      const std::string number = random.below(50) == 0 ? pick(random, odd) : fmt::format("{:.{}f}", size, round % 9);
      xml +=
          fmt::format("<a n='{0}' d='{1}'><![CDATA[{0}]]></a>", number, format_time(static_cast<double>(minute) * 700));
    }
    xml += "</r>";
    expect_same(sketch_of(folder.write("a.xml", xml), {.size = 2000}).summary, summary_by_expat(xml), "");
  }
}

TEST(Summary, TellsTextFromWhatOnlyStartsLikeIt) {
  const TempFolder folder;
  const std::vector<std::string> starts{"",
                                        " ",
                                        "\n",
                                        "n",
                                        "N",
                                        "a",
                                        "A",
                                        "u",
                                        "ll",
                                        "/",
                                        "e",
                                        "E",
                                        "5",
                                        "0",
                                        "-",
                                        ".",
                                        ",",
                                        "]",
                                        "&#110;",
                                        "&#53;",
                                        "&lt;",
                                        "<!---->",
                                        "<![CDATA[]]>",
                                        "<![CDATA[ 5]]>",
                                        "<![CDATA[<]]>",
                                        "<![CDATA[nu]]>",
                                        "2024-02-03"};
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    std::string xml = "<r><a>" + repeat("long ", 30) + "</a>";  // so that the field has many values
    for (int i = 0; i < 5000; ++i) {
      xml += "<a>";
      for (std::uint64_t parts = random.below(5); parts > 0; --parts) xml += pick(random, starts);
      xml += "</a>";
    }
    xml += "</r>";
    expect_same(sketch_of(folder.write("a.xml", xml), {.size = 2000}).summary, summary_by_expat(xml), "");
  }
}

TEST(Summary, KeepsApartValuesThatDifferInOneByte) {
  const TempFolder folder;
  std::string rows;
  for (std::size_t length = 1; length <= 40; ++length) {
    for (std::size_t place = 0; place < length; ++place) {
      const std::string value = repeat("x", place) + 'y' + repeat("x", length - place - 1);
      rows += fmt::format("<a v{0}='{1}'><t k='{1}' v='{0}'/></a>", length % 8, value);
    }
  }
  const std::string xml = "<r>" + repeat(rows, 3) + "</r>";
  const SketchData sketch = sketch_of(folder.write("a.xml", xml));
  expect_same(sketch.summary, summary_by_expat(xml), "");
  const auto& keyed = sketch.summary.find("r")->find("a")->find("t")->find("@v")->keyed;
  EXPECT_EQ(keyed.size(), 40 * 41 / 2);
  for (const auto& [name, field] : keyed)
    EXPECT_EQ(field.values.counts.at(std::to_string((name.size() - 2) % 8)), 3) << name;
}

TEST(Summary, ListsTheOrdersOfChildrenUpToItsLimit) {
  const TempFolder folder;
  for (const std::size_t pairs : {kMostSuccessions, kMostSuccessions + 1}) {
    std::string children;  // each name is followed by the next, and the last by the end
    for (std::size_t i = 0; i < pairs; ++i) children += fmt::format("<n{0} u='1'><v>{0}</v></n{0}>", i);
    const std::string xml = "<r>" + repeat("<a>" + children + "</a>", 3) + "</r>";
    const SketchData sketch = sketch_of(folder.write("a.xml", xml));
    EXPECT_EQ(sketch.summary.find("r")->find("a")->successions.size(), pairs == kMostSuccessions ? pairs : 0);
    expect_same(sketch.summary, summary_by_expat(xml), "");
    EXPECT_EQ(scanner_events(xml), expat_events(xml));
  }
}

TEST(Summary, KnowsTheFirstAndLastTimeInAnyZones) {
  const TempFolder folder;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    std::map<std::uint64_t, std::string> by_instant;
    std::string xml = "<r>";
    for (int i = 0; i < 3000; ++i) {
      const std::uint64_t instant = 1'600'000'000 + random.below(seed % 2 == 0 ? 500'000 : 90'000'000);
      const int hours = static_cast<int>(random.below(47)) - 23;
      const std::string local = format_time(static_cast<double>(instant) + 3600 * hours).substr(0, 19);
      const auto [time, added] = by_instant.try_emplace(instant, fmt::format("{}{:+03}:00", local, hours));
      xml += fmt::format("<a t='{}'/>", time->second);
    }
    const SketchData sketch = sketch_of(folder.write("a.xml", xml + "</r>"), {.size = 2000});
    const FieldStats field = sketch.summary.children.at("r").children.at("a").children.at("@t").field();
    EXPECT_EQ(field.times.first(), by_instant.begin()->second);
    EXPECT_EQ(field.times.last(), by_instant.rbegin()->second);
  }
}

}  // namespace
}  // namespace statsreduce::test
