#include <fmt/core.h>
#include <hwy/targets.h>

#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/events.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

testing::AssertionResult is_refused(const std::string& xml, std::string_view part) {
  return refuses([&] { scanner_events(xml); }, Fault::input, part);
}

TEST(Scanner, AgreesWithExpatOnEveryTargetAndBufferSize) {
  const TempFolder folder;
  std::map<std::uint64_t, std::string> sketches;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (std::uint64_t seed = 0; seed < 150; ++seed) {
      Random random(seed);
      const std::string xml = hostile_document(random, 1 + random.below(60));
      ASSERT_EQ(
          scanner_events(xml, {.batch_bytes = 4 + random.below(seed % 2 == 0 ? 20 : 900)}, seed % 3 == 0 ? 10 : 10000),
          expat_events(xml))
          << hwy::TargetName(target) << '\n'
          << xml;
      // The loop that counts values is compiled for each target too.
      SketchData sketch = sketch_of(folder.write("a.xml", xml), {.size = 500, .nodes = 5});
      const std::string stored = stored_form(sketch);
      ASSERT_EQ(sketches.try_emplace(seed, stored).first->second, stored) << hwy::TargetName(target) << '\n' << xml;
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

/// The wide check of characters works in blocks and stripes, and so must be right wherever they meet.
TEST(Scanner, JudgesEachCharacterAtEveryPlaceInAStripe) {
  const std::vector<std::pair<std::string, std::string>> refused{
      {"\xC3", "0xC3 is not valid"},         {"\xA9", "0xA9 is not valid"},
      {"\xF0\x9D\x84", "0xF0 is not valid"}, {"\xE2\x82" + repeat("x", 128) + "\xAC", "0xE2 is not valid"},
      {std::string(1, '\0'), "a zero byte"}, {"&lx;", "undefined entity"},
      {"&quod;", "undefined entity"},        {"&ampl;", "undefined entity"}};
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (std::size_t place = 950; place < 1100; ++place) {
      const auto around = [&](const std::string& middle) {
        return "<r>" + repeat("x", place) + middle + repeat("y", 1200) + "</r>";
      };
      for (const auto& [wrong, cause] : refused) ASSERT_TRUE(is_refused(around(wrong), cause)) << place;
      const std::string sound = around("𝄞&apos;&#xA;é");
      ASSERT_EQ(scanner_events(sound), expat_events(sound)) << place;
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Scanner, CountsJustTheControlCharactersAsFlaws) {
  const TempFolder folder;
  for (char c = 1; c < 0x7F; ++c) {
    if (c == '<' || c == '&') continue;
    const std::string xml = "<r>" + repeat(std::string("é") + c + repeat("x", 700), 3) + "</r>";
    EXPECT_EQ(sketch_of(folder.write("a.xml", xml)).flaws.control_characters, expat_accepts(xml) ? 0 : 3) << int{c};
  }
}

TEST(Scanner, RefusesEveryTruncation) {
  Random random(3);
  std::string xml = hostile_document(random, 12);
  xml.erase(xml.rfind("</r") + 3);
  for (; !xml.empty(); xml.pop_back()) ASSERT_TRUE(is_refused(xml, "test.xml:")) << xml;
}

TEST(Scanner, NamesTheLineAndTheCause) {
  const std::string rows = "<r>\n" + repeat("<a x='1'>y</a>\n", 20000);
  for (const auto& [wrong, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {"<a></b>", "mismatched tag: found </b>, but <a> is open"},
           {"<a x='1' x='2'/>", "<a> has the attribute x twice"},
           {"<a x=1/>", "expected a quoted value"},
           {"<a x='<'/>", "the value of the attribute x holds a '<'"},
           {"1 < 2", "expected an element name"},
           {"&nbsp;", "undefined entity &nbsp;: give the DTD that defines it with --dtd"},
           {"&#xD800;", "&#xD800; is not the number of a character"},
           {"caf\xE9 ", "byte 0xE9 is not valid UTF-8"},
           {std::string(1, '\0'), "a zero byte"},
           {"<?xml version='1.0'?>", "\"<?xml version"}}) {
    EXPECT_TRUE(is_refused(rows + wrong + "</r>", "test.xml:20002: " + cause));
  }
  EXPECT_TRUE(is_refused(rows, "test.xml:20002: the file is cut short: it ends inside <r>"));
  EXPECT_TRUE(is_refused("", "the file is empty"));
  EXPECT_TRUE(is_refused("a,b\n1,2", "this is not XML"));
  EXPECT_TRUE(is_refused("<a/>x", "text follows the root"));
}

TEST(Scanner, ReadsFlawsThatHaveOneReadingUnlessStrict) {
  for (const auto& [flawed, events] : std::initializer_list<std::pair<std::string, std::string>>{
           {"\n\n<?xml version='1.0'?><a/>", "(a~)~"},
           {"\xEF\xBB\xBF\xEF\xBB\xBF<a/>", "(a~)~"},
           {"<a b='x&y=1'>AT&T & co</a>", "(a~@b=x&y=1~\"AT&T & co~)~"},
           {"<a>\v&#11;</a>", "(a~\"\v\v~)~"},
           {"<!DOCTYPE a [<!ENTITY e '1'>]><a>&e;</a>\n<?xml version='1.0'?><!DOCTYPE a [<!ENTITY e "
            "'2'>]><a>&e;</a><a/>",
            "(a~\"1~)~(a~\"2~)~(a~)~"}}) {
    EXPECT_EQ(scanner_events(flawed), events);
    EXPECT_TRUE(
        refuses([&, xml = flawed] { scanner_events(xml, {.read = {.strict = true}}); }, Fault::input, "--strict"));
  }
  EXPECT_TRUE(is_refused("<!DOCTYPE a [<!ENTITY e '1'>]><a/><a>&e;</a>", "undefined entity"));
}

TEST(Scanner, AppliesTheInternalSubsetAsExpatDoes) {
  const std::string xml =
      "<!DOCTYPE r [<!ENTITY q 'a\"b\n&#38;#60;'><!ENTITY m '<b c=\"&q;\">&q;</b>&#13;'><!ATTLIST b t NMTOKENS ' x  y "
      "' f CDATA #FIXED '&q;'>]>"
      "<r>&m;<![CDATA[&m;]]><b t=' u\n v '/>&m;</r>";
  EXPECT_EQ(scanner_events(xml, {.batch_bytes = 5}), expat_events(xml));
  EXPECT_TRUE(is_refused("<!DOCTYPE r [<!ENTITY e '\n\n'>]><r>&e;\n</x>", "test.xml:4: mismatched"));
}

TEST(Scanner, RefusesBombsAndExternalEntitiesButNotManyReferences) {
  std::string bomb = "<!DOCTYPE r [<!ENTITY e0 'ha'>";
  for (int i = 1; i < 12; ++i) bomb += fmt::format("<!ENTITY e{} '{}'>", i, repeat(fmt::format("&e{};", i - 1), 10));
  EXPECT_TRUE(is_refused(bomb + "]><r>&e11;</r>", "bomb"));
  EXPECT_TRUE(is_refused(bomb + "]><r a='&e11;'/>", "bomb"));
  EXPECT_TRUE(is_refused("<!DOCTYPE r [<!ENTITY e '&e;'>]><r>&e;</r>", "refers to itself"));
  EXPECT_TRUE(is_refused("<!DOCTYPE r [<!ENTITY e SYSTEM 'secret.txt'>]><r>&e;</r>", "external entity"));
  EXPECT_EQ(scanner_events("<r>" + repeat("&lt;", 3'000'000) + "</r>", {.read = {.strict = true}}).size(), 3'000'007);
}

TEST(Scanner, StatesItsLimits) {
  EXPECT_EQ(scanner_events(repeat("<a>", 4096) + repeat("</a>", 4096)).size(), 4096 * 5);
  EXPECT_TRUE(is_refused(repeat("<a>", 10000), "deeper than the limit of 4096"));
  EXPECT_TRUE(is_refused('<' + repeat("n", 70000) + "/>", "a name is longer than the limit"));
  EXPECT_TRUE(is_refused("<a>" + std::string(150 << 20, 'x') + "</a>", "longer than the limit of 128 MiB"));
}

struct Conformance {
  int alike = 0, refused = 0, read_leniently = 0;

  void check(const std::string& name, const std::string& xml) {
    if (const std::optional<std::string> expected = expat_events(xml)) {
      std::string events;
      EXPECT_NO_THROW(events = scanner_events(xml)) << name;
      EXPECT_TRUE(events == *expected) << name;
      ++alike;
    } else if (!expat_accepts(xml) &&
               name.find("/japanese/") == kNowhere) {  // those have encodings that only iconv knows
      const auto scan = [&](bool strict) {
        return refuses([&] { scanner_events(xml, {.read = {.strict = strict}}); }, Fault::input, "test.xml");
      };
      EXPECT_TRUE(scan(true)) << name;
      ++refused;
      read_leniently += scan(false) ? 0 : 1;
    }
  }
};

TEST(Scanner, ReadsTheW3CSuiteAsExpatDoes) {
  if (corpus().empty()) GTEST_SKIP() << "STATSREDUCE_CORPUS is not set";
  Conformance counts;
  for_each_member(list_inputs(corpus() + "/xmlconf.tar.xz").at(0), 0, nullptr, [&](Member& member) {
    if (member.inner_path.ends_with(".xml")) counts.check(member.inner_path, std::string(member.bytes.peek(1 << 24)));
  });
  EXPECT_GT(counts.alike, 1000);
  EXPECT_GT(counts.refused, 1000);
  fmt::print("{} read alike; {} refused by --strict, of which the default scan reads {}\n", counts.alike,
             counts.refused, counts.read_leniently);
}

}  // namespace
}  // namespace statsreduce::test
