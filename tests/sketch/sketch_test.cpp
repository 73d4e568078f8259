#include <fmt/core.h>

#include "query/node_trees.hpp"
#include "sketch/builder.hpp"
#include "sketch/file.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/events.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

TEST(Reservoir, KeepsThePrefixThatFitsHoweverItIsMerged) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const std::uint64_t allowance = random.below(3000);
    std::vector<Reservoir<int>::Entry> all;
    std::array<Reservoir<int>, 3> parts;
    for (int i = 0; i < 1000; ++i) {
      all.push_back(
          {std::exp(3 * random.normal()) / random.uniform(), static_cast<std::uint32_t>(1 + random.below(40)), i});
      parts[random.below(3)].add(all.back(), allowance);
    }
    parts[1].merge(std::move(parts[2]));
    parts[0].merge(std::move(parts[1]));
    parts[0].trim(allowance);
    std::ranges::sort(all, std::greater(), &Reservoir<int>::Entry::priority);
    std::size_t fitting = 0;
    for (std::uint64_t charged = 0; (charged += all[fitting].charge) <= allowance;) ++fitting;
    EXPECT_EQ(parts[0].entries().size(), fitting);
    EXPECT_EQ(parts[0].threshold(), all[fitting].priority);
  }
}

/// The summary, made from Expat's events by brute force.
PathNode summary_by_expat(const std::string& xml) {
  PathNode root;
  std::vector<std::pair<PathNode*, std::optional<std::string>>> open{{&root, {}}};  // with the text of a leaf so far
  const std::string events = expat_events(xml).value_or("");
  const auto add = [](PathNode& node, std::string_view value) {
    node.unkeyed.add(trim(value), read_value(trim(value)), 1);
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

/// Reads the file as two pieces, as threads would: the second counts only if the first confirms the cut.
SketchData cut_in_two(const Job& job, const Input& input, const Cut& cut, int& confirmed) {
  SketchBuilder first(job.reading);
  const std::optional<Cut> end = first.read({&input, nullptr, {&cut, 1}});
  SketchData sketch = first.take().sketch;
  if (end) {
    SketchBuilder second(job.reading);
    second.read({&input, &cut});
    sketch.merge(second.take().sketch);
    ++confirmed;
  }
  sketch.complete();
  return sketch;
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
    Job job = job_for({input.path}, {.size = 300, .nodes = 12});
    job.reading.rule = tiny_units(24);
    SketchData uncut = run_alone(job);
    const std::string expected = stored_form(uncut);
    for (std::uint64_t near = 1; near < xml.size(); ++near) {
      const std::array skims{skim(input.path, 0, near), skim(input.path, near, near)};
      for (const std::optional<Cut>& cut :
           {guess_cut(input.path, xml.size(), near, true, job.reading.rule),
            cut_after_skims(input.path, skims, job.reading.rule), std::optional(Cut{near, {xml.find("<r")}, "a"})}) {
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
  Job job = job_for({folder.write("a.xml", "<r>" + rows + "<!--" + rows + rows + "-->" + rows + "</r>")});
  job.reading.rule = tiny_units(24);
  job.least_piece = 500;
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
    Job job = job_for({folder.write("a.xml", xml), folder.write("b.xml", plain_document(random, 500))},
                      {.size = 100000, .nodes = 300});
    job.reading.rule = tiny_units(300);
    job.least_piece = 50000;
    SketchData one = run_alone(job);
    SketchData five = run_alone(job, 5);
    EXPECT_TRUE(stored_form(one) == stored_form(five)) << xml.substr(0, 100);
    EXPECT_EQ(one.summary.elements(), 501 + summary_by_expat(xml).elements());
  }
}

/// Sorts, tables and buffers change their method with size, so these samples hold tens of thousands of units.
TEST(Sketch, IsInDocumentOrderAndTheSameOnAnyThreadsWhenItIsLarge) {
  const TempFolder folder;
  Random random(6);
  std::vector<std::string> files;
  for (const std::size_t rows : {150000U, 700U, 60000U})
    files.push_back(folder.write(fmt::format("{}.xml", rows), skewed_rows(random, rows, 2000, Law::lognormal)));
  for (const std::uint64_t size : {5U << 20, 32U << 20}) {
    Job job = job_for(files, {.size = size});
    job.least_piece = 200000;
    std::string on_one_thread;
    for (const unsigned threads : {1U, 3U, 8U}) {
      SketchData sketch = run_alone(job, threads);
      ASSERT_GT(sketch.records.units().size(), 40000);
      EXPECT_TRUE(std::ranges::is_sorted(sketch.records.units(), {},
                                         [](const KeptUnit& unit) { return std::pair(unit.shard, unit.offset); }));
      if (threads == 1) on_one_thread = stored_form(sketch);
      EXPECT_TRUE(threads == 1 || stored_form(sketch) == on_one_thread) << size << " bytes, " << threads << " threads";
      if (!sketch.records.is_whole()) continue;
      EXPECT_EQ(ask(sketch, {.base = "/rows/r[last()]"}).rows[0].values[0].estimate, 3);
    }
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

TEST(Sketch, MergesAtTheSmallerSizeAsOnePassWould) {
  const TempFolder folder;
  Random random(2);
  const std::string first = folder.write("a.xml", skewed_rows(random, 5000, 30, Law::pareto));
  const std::string second = folder.write("b.xml", skewed_rows(random, 3000, 60, Law::spiky));
  SketchData merged = sketch_of(first, {.size = 90000, .nodes = 400});
  merged.append(sketch_of(second, {.size = 30000, .nodes = 100}));
  SketchData together = run_alone(job_for({first, second}, {.size = 30000, .nodes = 100}));
  EXPECT_TRUE(stored_form(merged) == stored_form(together));
  EXPECT_TRUE(refuses([&] { merged.append(sketch_of(first)); }, Fault::usage, "a.xml is in both sketches"));
  EXPECT_TRUE(refuses([&] { merged.append(SketchData({.seed = 2})); }, Fault::usage, "--seed"));
}

/// A sketch that is far too large weighs every unit for every feature. The scan's bounds must lose none that it keeps.
TEST(Sketch, SkipsOnlyUnitsThatNoFeatureWouldKeep) {
  const TempFolder folder;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    std::string xml = "<r>";
    for (int i = 0; i < 6000; ++i) {
      if (seed < 2) {  // no values, and sizes that say nothing of the elements
        xml += "\n<a>" + (i % 10 == 0 ? repeat("<b/>", 25) : "<b/>" + repeat(" ", 96));
      } else {
        xml += fmt::format("\n<a id='{}' d='{}'>", 1000 + i * 7919 % 6000, format_time(random.uniform() * 3e7));
      }
      while (seed >= 2 && random.below(3) > 0) {
        xml += fmt::format("<t k='key{0}' v='{1}'/><x{2}>{3:.2f}</x{2}>", random.below(3),
                           random.below(1 + random.below(9)), random.below(1 + random.below(4)),
                           std::exp(3 * random.normal()) * (seed % 2 == 0 ? 1 : random.normal()));
      }
      xml += "</a>";
    }
    const std::string file = folder.write("a.xml", xml + "</r>");
    Job job = job_for({file}, {.size = 20000, .seed = seed, .nodes = 50});
    job.reading.scan.batch_bytes = 3000;
    SketchData screened = run_alone(job);
    SketchData weighed = sketch_of(file, {.size = 1ULL << 36, .seed = seed, .nodes = 100000});
    weighed.append(SketchData(job.reading.sketch));
    EXPECT_TRUE(stored_form(screened) == stored_form(weighed)) << seed;
  }
}

TEST(NodeSample, IsUniform) {
  const TempFolder folder;
  Random random(1);
  Job job = job_for({folder.write("a.xml", plain_document(random, 199))}, {.size = 1000, .nodes = 20});
  job.reading.rule = tiny_units(150);  // containers, single leaves and records of many nodes
  std::map<std::uint64_t, double> drawn;
  constexpr int runs = 1500;
  for (job.reading.sketch.seed = 0; job.reading.sketch.seed < runs; ++job.reading.sketch.seed) {
    const SketchData sketch = run_alone(job);
    ASSERT_EQ(sketch.nodes.kept.entries().size(), 20);
    for (const auto& entry : sketch.nodes.kept.entries()) ++drawn[entry.item.begin];
  }
  ASSERT_EQ(drawn.size(), 200);
  double chi_square = 0;
  for (const auto& [node, times] : drawn) chi_square += std::pow(times - runs * 0.1, 2) / (runs * 0.1 * 0.9);
  EXPECT_NEAR(chi_square, 199, 4.5 * std::sqrt(2 * 199));
}

TEST(SketchFile, ComesBackWholeAndRefusesAnyDamage) {
  const TempFolder folder;
  Random random(1);
  SketchData sketch = sketch_of(folder.write("a.xml", plain_document(random, 30)), {.nodes = 3});
  OutputFile file(folder.path("a.srk"));
  write_sketch(sketch, file);
  SketchData loaded = read_sketch(folder.path("a.srk"));
  EXPECT_EQ(stored_form(loaded), stored_form(sketch));
  const std::string bytes = read_file(folder.path("a.srk"));
  for (std::size_t at = 0; at < bytes.size(); at += 7) {
    std::string flipped = bytes;
    flipped[at] ^= 4;
    ASSERT_TRUE(
        refuses([&] { read_sketch(folder.write("b.srk", flipped)); }, Fault::input, "b.srk: the sketch is damaged"));
    ASSERT_TRUE(refuses([&] { read_sketch(folder.write("b.srk", bytes.substr(0, at))); }, Fault::input,
                        "b.srk: the sketch is damaged"));
  }
}

}  // namespace
}  // namespace statsreduce::test
