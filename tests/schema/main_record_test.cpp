#include "profile/description.hpp"
#include "schema/record_schema.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

/// A document of `head`, any number of `item`, and `tail`.
struct Shape {
  std::string record;
  std::string head, item, tail;
};

std::string record_of(const std::vector<std::string>& files) {
  const SketchData sketch = run_alone(job_for(files, {.size = 2000}));
  const PathIndex index(sketch.summary);
  return index.text(main_record(index));
}

std::string article(std::size_t sections, std::size_t references) {
  return "<article><front><article-meta><title>T</title><contrib-group>" +
         repeat("<contrib><name>N</name></contrib>", 3) + "</contrib-group></article-meta></front><body>" +
         repeat("<sec><title>T</title><p>A <i>b</i>.</p><p>C</p></sec>", sections) + "</body><back><ref-list>" +
         repeat("<ref id='r'><source>S</source><year>2020</year></ref>", references) + "</ref-list></back></article>";
}

std::string patent(std::size_t paragraphs) {
  return "<?xml version='1.0'?>\n<us-patent-grant lang='EN'><us-bibliographic-data-grant><invention-title>T"
         "</invention-title></us-bibliographic-data-grant><description>" +
         repeat("<p num='1'>Text</p>", paragraphs) + "</description><claims>" +
         repeat("<claim num='1'><claim-text>C</claim-text></claim>", 4) + "</claims></us-patent-grant>\n";
}

const std::string kTrack =
    "<key>1</key><dict><key>Track ID</key><integer>1</integer><key>Name</key><string>N</string>"
    "<key>Artist</key><string>A</string></dict>";
const std::string kEvent = "<event><string key='concept:name' value='A'/><date key='time' value='2020-01-01'/></event>";

const std::vector<Shape> kLists{
    {"/orders/order", "<orders>", "<order id='1'><items>" + repeat("<item n='1'/>", 9) + "</items></order>",
     "</orders>"},
    {"/PubmedArticleSet/PubmedArticle", "<PubmedArticleSet>",
     "<PubmedArticle><MedlineCitation><PMID>1</PMID><AuthorList><Author><Name>A</Name></Author><Author><Name>B</Name>"
     "</Author></AuthorList></MedlineCitation><PubmedData/></PubmedArticle>",
     "<DeleteCitation><PMID>1</PMID><PMID>2</PMID></DeleteCitation></PubmedArticleSet>"},
    {"/mediawiki/page",
     "<mediawiki><siteinfo><namespaces>" + repeat("<namespace key='1'>N</namespace>", 30) + "</namespaces></siteinfo>",
     "<page><title>T</title>" + repeat("<revision><id>1</id><text>T</text></revision>", 3) + "</page>", "</mediawiki>"},
    {"/osm/node", "<osm><bounds minlat='1'/>", "<node id='1' lat='1' lon='2'/>",
     repeat("<way id='1'>" + repeat("<nd ref='1'/>", 9) + "</way>", 2) + "</osm>"},
    {"/posts/row", "<posts>", "<row Id='1' Score='2'/>", "</posts>"},
    {"/log/trace", "<log>" + repeat("<extension name='a' prefix='b' uri='c'/>", 11),
     "<trace><string key='concept:name' value='1'/>" + repeat(kEvent, 2) + "</trace>", "</log>"},
    {"/softwarelist/software", "<softwarelist name='a'><notes>N</notes>",
     "<software name='a'><year>1990</year>" + repeat("<part><rom name='a' size='1'/></part>", 3) + "</software>",
     "</softwarelist>"},
    {"/rss/channel/item", "<rss><channel><title>T</title><link>L</link><category>a</category><category>b</category>",
     "<item><title>T</title></item>", "</channel></rss>"},
    {"/plist/dict/dict/dict", "<plist><dict><key>Version</key><integer>1</integer><key>Tracks</key><dict>",
     kTrack + kTrack,
     "</dict><key>Playlists</key><array><dict><key>Name</key><string>L</string></dict></array></dict></plist>"},
    {"/gpx/trk/trkseg/trkpt", "<gpx><wpt lat='1'/><wpt lat='2'/>",
     "<trk><name>N</name><trkseg>" + repeat("<trkpt lat='1'><ele>1</ele></trkpt>", 2) + "</trkseg></trk>", "</gpx>"},
    {"/iso_3166_entries/iso_3166_entry", "<iso_3166_entries>", "<iso_3166_entry alpha_2_code='AF' name='A'/>",
     "<iso_3166_3_entry alpha_4_code='AIDJ'/></iso_3166_entries>"},
    {"/OAI-PMH/ListRecords/record/metadata/marc:record", "<OAI-PMH><responseDate>2020</responseDate><ListRecords>",
     "<record><header><identifier>1</identifier></header><metadata><marc:record><marc:leader>L</marc:leader>" +
         repeat("<marc:datafield tag='1'><marc:subfield code='a'>A</marc:subfield></marc:datafield>", 5) +
         "</marc:record></metadata></record>",
     "</ListRecords></OAI-PMH>"},
    {"/uniprot/entry", "<uniprot>", "<entry><name>N</name>" + repeat("<dbReference type='a' id='1'/>", 9) + "</entry>",
     "<copyright>C</copyright></uniprot>"},
    {"/export/data/story", "<export><header><by>B</by><on>2020</on></header><data>",
     repeat("<story id='1'><title>T</title><p>A</p><p>B</p></story>", 2), "</data></export>"},
    {"/numbers/n", "<numbers>", "<n>1</n><n>2</n>", "</numbers>"}};

TEST(MainRecord, OfAListIsItsItemAtAnySize) {
  const TempFolder folder;
  for (const Shape& shape : kLists) {
    for (const std::size_t items : {1U, 3U, 6000U}) {
      const std::string xml = shape.head + repeat(shape.item, items) + shape.tail;
      EXPECT_EQ(record_of({folder.write("a.xml", xml)}), shape.record) << items;
      EXPECT_EQ(record_of({folder.path("a.xml"), folder.write("b.xml", xml)}), shape.record) << items << " twice";
    }
  }
}

TEST(MainRecord, OfArticlesAndPatentsIsTheDocumentAtAnySize) {
  const TempFolder folder;
  for (const std::size_t parts : {1U, 5000U}) {
    for (const auto& [record, xml] :
         {std::pair("/article", article(parts, 2)), std::pair("/article", article(2, parts)),
          std::pair("/us-patent-grant", patent(parts))}) {
      EXPECT_EQ(record_of({folder.write("a.xml", xml)}), record) << parts;
      EXPECT_EQ(record_of({folder.path("a.xml"), folder.write("b.xml", xml)}), record) << parts;
      EXPECT_EQ(record_of({folder.write("c.xml", repeat(xml, 3))}), record) << parts;
    }
  }
}

TEST(MainRecord, OfOneRecordAFileIsTheRoot) {
  const TempFolder folder;
  const std::string xml = "<order id='1'><day>2020-01-01</day><customer>C</customer><line n='1'/><line n='2'/></order>";
  EXPECT_EQ(record_of({folder.write("a.xml", xml), folder.write("b.xml", xml)}), "/order");
  EXPECT_EQ(record_of({folder.write("a.xml", "<note><to>A</to><from>B</from></note>")}), "/note");
}

TEST(MainRecord, IsInTheDescriptionAndItsSuggestions) {
  const TempFolder folder;
  const std::string xml = "<r><head><a n='1'/></head>" + repeat("<x:e><b>1</b><b>2</b></x:e>", 2) + "</r>";
  const Description description = describe_sketch(sketch_of(folder.write("a.xml", xml)), {});
  EXPECT_EQ(description.record, "/r/x:e");
  EXPECT_EQ(description.suggestions.at(0).query.base, "/r/e");
}

TEST(MainRecord, OfNothingIsNone) { EXPECT_EQ(main_record(PathIndex(PathNode{})), 0); }

}  // namespace
}  // namespace statsreduce::test
