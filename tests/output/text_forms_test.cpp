#include <gtest/gtest.h>
#include <libxml/HTMLparser.h>
#include "base/random.hpp"
#include "base/text.hpp"
#include "output/html.hpp"
#include "output/json.hpp"
#include "output/table.hpp"
#include "support/documents.hpp"

namespace statsreduce::test {
namespace {

std::string awkward_text(Random& random) {
  static const std::vector<std::string> parts{"a", "<b>", "</p>", "&amp;", "\"", "'", ",", "=", "東", " x"};
  std::string text;
  for (std::uint64_t left = 1 + random.below(8); left > 0; --left) text += pick(random, parts);
  return text;
}

TEST(Table, LinesUpWideCharactersAndLeavesOutAnEmptyColumn) {
  const Table table{{{"town", Column::label}, {"note", Column::extra}, {"n"}},
                    {{"東京", "", "5"}, {"A\tB", "", "1,200"}}};
  EXPECT_EQ(table.render({}),
            "town      n\n"
            "東京      5\n"
            "A\\tB  1,200\n");
}

TEST(Table, FitsTheTerminalAndNeverCutsANumber) {
  Random random(1);
  for (std::size_t width = 24; width < 100; ++width) {
    Table table{{{"a label", Column::label}, {"a long title of a number"}, {"extra", Column::extra}}, {}};
    for (int row = 0; row < 5; ++row)
      table.rows.push_back({repeat(awkward_text(random), 3), "123,456,789", awkward_text(random)});
    const std::string text = table.render({.width = width});
    const std::vector<std::string_view> lines = split(text, '\n');
    for (const std::string_view line : lines) EXPECT_LE(display_width(line), width) << text;
    for (const std::string_view line : std::span(lines).subspan(1)) EXPECT_NE(line.find("123,456,789"), line.npos);
  }
}

TEST(Csv, MakesNoFormulaAndKeepsNumbers) {
  Csv csv(Style{});
  csv.text("=1+1").text(" @x").text("-5").text("a,\"b\"").number(-0.0).number({}).end_row();
  EXPECT_EQ(csv.finish(), "'=1+1,' @x,-5,\"a,\"\"b\"\"\",0,\n");
  csv.text("é\x1B").end_row();
  EXPECT_TRUE(csv.finish().starts_with(kByteOrderMark));
  Csv on_terminal(Style{.terminal = true});
  on_terminal.text("é\x1B").end_row();
  EXPECT_TRUE(on_terminal.finish().ends_with("é\\x1b\n"));
}

TEST(Json, KeepsWholeNumbersWholeAndEscapesWhatATerminalObeys) {
  EXPECT_EQ(compact({to_json(3.0), to_json(0.5), to_json(std::optional<double>())}), "[3,0.5,null]");
  const Json text = "\x1B\xC2\x9Bé";
  EXPECT_EQ(compact(text), R"("\u001b\u009bé")");
  const Json nested{{"rows", {{{"a", 1}}, {{"a", text}}}}, {"exact", true}};
  EXPECT_EQ(Json::parse(render_json(nested)), nested);
}

TEST(Html, GivesBackAnyTextToAParser) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const std::string text = '[' + awkward_text(random) + ']';
    const std::string page = "<p title='" + html(text) + "'>" + html(text) + "</p>";
    xmlDoc* document =
        htmlReadMemory(page.data(), static_cast<int>(page.size()), nullptr, "UTF-8", HTML_PARSE_NOIMPLIED);
    const xmlNode* paragraph = xmlDocGetRootElement(document);
    EXPECT_EQ(reinterpret_cast<const char*>(paragraph->children->content), text);
    EXPECT_EQ(reinterpret_cast<const char*>(paragraph->properties->children->content), text);
    xmlFreeDoc(document);
  }
}

}  // namespace
}  // namespace statsreduce::test
