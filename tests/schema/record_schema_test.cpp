#include "schema/record_schema.hpp"

#include <fmt/format.h>

#include "schema/xpath_text.hpp"
#include "sketch/format/file.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

using Lines = std::vector<std::string>;

/// `name type each|value`, with `[]` for a list, `?` if it may have several, and the keys that JSON leaves out.
std::string line_of(const FieldColumn& field) {
  constexpr std::array types{"text", "integer", "real", "boolean", "date", "timestamp"};
  std::string line =
      fmt::format("{} {}{}{} {}|{}", field.column.name, types.at(static_cast<std::size_t>(field.column.type.cell)),
                  field.column.type.is_list ? "[]" : "", field.may_have_several ? "?" : "", field.each, field.value);
  if (const auto& others = field.other_keys)
    line += fmt::format(" {}={} but {}", others->key, others->value, others->own_columns.size());
  return line;
}

class Schema : public testing::Test {
 protected:
  /// Of the paths named `e` in these records.
  Lines columns_of(const std::string& records) {
    sketch = sketch_of(folder.write("a.xml", "<r>" + records + "</r>"));
    const PathIndex index(sketch.summary);
    std::vector<PathId> bases;
    for (PathId id = 0; id < index.size(); ++id) {
      if (index[id].name == "e") bases.push_back(id);
    }
    schema = schema_of(index, bases);
    Lines lines;
    for (const FieldColumn& column : schema.columns) lines.push_back(line_of(column));
    return lines;
  }

  /// How many nodes the evaluator finds for each column.
  std::vector<double> found_by_columns() {
    std::vector<double> counts;
    for (const FieldColumn& column : schema.columns) {
      const std::string base = join_steps(join_steps("//e", column.each.empty() ? "." : column.each), column.value);
      counts.push_back(estimate_of(ask(sketch, {.base = base}).rows.at(0).values.at(0)));
    }
    return counts;
  }

  TempFolder folder;
  SketchData sketch;
  RecordSchema schema;
};

TEST_F(Schema, HasTypedColumnsInTheOrderOfTheData) {
  EXPECT_EQ(columns_of("<e zip='0501' id='1' xmlns='u' xmlns:x='v'><z>1</z><m>true</m><a>2024-01-01</a></e>"
                       "<e zip='1' id='NA'><z>1.5</z><y>2024-01-01T10:00</y><m>FALSE</m><a/><minor/></e>"),
            (Lines{"zip text |@zip", "id integer |@id", "z real |z", "y timestamp |y", "m boolean |m", "a date |a",
                   "minor text |minor"}));
  EXPECT_EQ(schema.notes, Lines());
}

TEST_F(Schema, MakesNoListOfChildrenThatMerelyChangeTheirOrder) {
  EXPECT_EQ(columns_of("<e><a>1</a><b>2</b></e><e><b>1</b><a>2</a></e>"), (Lines{"a integer |a", "b integer |b"}));
}

TEST_F(Schema, HasTheTextOfALeafBase) {
  EXPECT_EQ(columns_of("<e unit='m'>1</e><e>2</e>"), (Lines{"unit text |@unit", "e integer |."}));
}

TEST_F(Schema, NamesAreTheShortestThatDifferInMoreThanCase) {
  EXPECT_EQ(columns_of("<e id='1'><id>2</id><a><id>3</id><Day>4</Day></a><b><c><day>5</day></c></b><X>6</X><x>7</x>"
                       "<x_2>8</x_2></e>"),
            (Lines{"@id integer |@id", "id integer |id", "a_id integer |a/id", "a_Day integer |a/Day",
                   "c_day integer |b/c/day", "X integer |X", "x_3 integer |x", "x_2 integer |x_2"}));
}

TEST_F(Schema, TellsApartNamesThatDifferOnlyByPrefix) {
  EXPECT_EQ(columns_of("<e lang='a' xml:lang='b'><title>A</title><m:title>B</m:title><dc:by>C</dc:by><a•b>D</a•b></e>"),
            (Lines{R"(lang text |@lang[name()="lang"])", R"(xml:lang text |@lang[name()="xml:lang"])",
                   R"(title text |title[name()="title"])", R"(m:title text |title[name()="m:title"])", "by text |by",
                   R"(a•b text |*[name()="a•b"])"}));
  EXPECT_EQ(found_by_columns(), std::vector<double>(6, 1));
}

TEST_F(Schema, AlignsListsAndLeavesOutDeeperRepetition) {
  EXPECT_EQ(columns_of("<e><all><by n='1'><last>A</last><at>x</at><at>y</at></by><by><t k='a' v='1'/><t k='b' v='1'/>"
                       "</by></all><w>1</w><w>2</w></e>"),
            (Lines{"n integer[] all/by|@n", "last text[] all/by|last", "w integer[] w|."}));
  EXPECT_EQ(schema.notes,
            (Lines{"Left out: all/by/t, which repeats within each all/by; --base /r/e/all/by gets it.",
                   "Left out: all/by/at, which repeats within each all/by; --base /r/e/all/by/at gets it."}));
}

TEST_F(Schema, HasAColumnForEachKey) {
  EXPECT_EQ(
      columns_of(repeat("<e id='1'><tag k='id' v='2'/><tag k='n' v='1'/><tag k='n' v='2'/><date key='d' "
                        "value='2024-01-01'/><field name='a'>x</field><field name='b'>1.5</field></e>",
                        2)),
      (Lines{"id integer |@id", R"(n integer[] tag[@k="n"]|@v)", R"(tag_id integer? |tag[@k="id"]/@v)",
             R"(d date |date[@key="d"]/@value)", R"(a text? |field[@name="a"])", R"(b real? |field[@name="b"])"}));
}

TEST_F(Schema, TakesNoMereNameForAKey) {
  EXPECT_EQ(
      columns_of("<e><country name='x'/><rom name='a' size='1'/><city name='a'>1</city><city name='b'>2</city></e>"
                 "<e><city name='c'>3</city></e>"),
      (Lines{"country_name text |country/@name", "rom_name text |rom/@name", "size integer |rom/@size",
             "city_name text[] city|@name", "city integer[] city|."}));
}

TEST_F(Schema, KeepsWhatElseAKeyValueChildHolds) {
  EXPECT_EQ(columns_of("<e><p name='a' value='1' unit='m'/><p value='x' name='a'/><p name='b' value='2'/></e>"),
            (Lines{R"(a text? |p[@name="a"]/@value)", R"(b text? |p[@name="b"]/@value)", "name text[] p|@name",
                   "unit text[] p|@unit"}));
}

TEST_F(Schema, FindsKeysWithAnyQuotes) {
  columns_of(R"(<e><t k="it's" v='1'/><t k='"a"' v='1'/><t k="'&quot; '&quot;x" v='1'/><t k=' pad ' v='1'/></e>)");
  EXPECT_EQ(found_by_columns(), std::vector<double>(4, 1));
}

TEST_F(Schema, PutsRareKeysInOneColumn) {
  std::string records = "<e><t k='zz' v='1'/></e><e><t k='zz' v='1'/>";
  for (std::size_t i = 0; i < kMostKeyColumns; ++i) records += fmt::format("<t k='k{}' v='1'/>", i);
  const Lines columns = columns_of(records + "</e>");
  ASSERT_EQ(columns.size(), kMostKeyColumns + 1);
  EXPECT_EQ(columns.front(), R"(zz integer? |t[@k="zz"]/@v)");
  EXPECT_EQ(columns.back(), fmt::format("other_t text t|. @k=@v but {}", kMostKeyColumns));
  EXPECT_TRUE(std::ranges::is_sorted(schema.columns.back().other_keys->own_columns));
}

TEST_F(Schema, KeepsMixedContentAsOneText) {
  EXPECT_EQ(columns_of("<e><title>1</title><p n='1'>A <a href='x'>b</a></p></e><e><title>H<sub>2</sub>O</title></e>"),
            (Lines{"title text |title", "n integer |p/@n", "p text |p"}));
  EXPECT_EQ(schema.notes, Lines{"Left out: the attributes of markup (a) within the text of p; --select gets them."});
  EXPECT_EQ(columns_of("<e>A</e><e>A <i>b</i></e>"), Lines{"e text |."});
}

TEST_F(Schema, LosesNeitherStrayTextNorTheFieldsBesideIt) {
  EXPECT_EQ(columns_of("<e>stray<a>1</a></e>"), (Lines{"e text |.", "a integer |a"}));
  EXPECT_EQ(columns_of("<e><to>5</to></e><e><to><city>A</city></to></e>"),
            (Lines{"to text |to", "city text |to/city"}));
}

TEST_F(Schema, UnitesSeveralBases) {
  EXPECT_EQ(columns_of("<x><e n='1'><a>1</a><b>1</b></e></x><y><e n='1.5'><b>1</b><b>2</b><c>C</c></e></y>"),
            (Lines{"n real |@n", "a integer |a", "b integer[] b|.", "c text |c"}));
}

TEST_F(Schema, NotesThePoolAndKeepsTheCommonestColumns) {
  std::string records;
  for (std::size_t i = 0; i < kMostPaths + 100; ++i) records += fmt::format("<e id='1'><n{0}>1</n{0}></e>", i);
  columns_of(records);
  EXPECT_EQ(schema.columns.size(), kMostColumns);
  ASSERT_EQ(schema.notes.size(), 2);
  EXPECT_TRUE(schema.notes[0].starts_with("Left out: fields below e, past the summary's limit of 20,000 paths"));
  EXPECT_TRUE(schema.notes[1].starts_with("Left out: the rarest"));
}

TEST_F(Schema, OfFormat1SaysWhatItCannotKnow) {
  const SketchData old = read_sketch(STATSREDUCE_FIXTURES "/format-1/orders.srk");
  const PathIndex index(old.summary);
  schema = schema_of(index, std::array{main_record(index)});
  EXPECT_FALSE(schema.columns.empty());
  const auto is_on_format = [](const std::string& note) { return note.starts_with("A sketch of format 1"); };
  EXPECT_EQ(std::ranges::count_if(schema.notes, is_on_format), 1);
}

}  // namespace
}  // namespace statsreduce::test
