#include <gtest/gtest.h>

#include "base/text.hpp"
#include "rows/csv_cell.hpp"
#include "tables.hpp"

namespace statsreduce {
namespace {

constexpr TableStyle kCsv{TableFormat::csv};
constexpr TableStyle kVerbatim{TableFormat::csv, true};
constexpr TableStyle kJsonLines{TableFormat::jsonl};

std::string csv_cell(std::string_view cell, bool verbatim = false) {
  std::string text;
  append_csv_cell(text, cell, verbatim);
  return text;
}

std::string json_of(ColumnType type, const Items& items) {
  const std::string line = file_of({{"a", type}}, {cells_of({items})}, kJsonLines);
  constexpr std::size_t key = std::string_view(R"({"a":)").size();
  return line.substr(key, line.size() - key - 2);
}

TEST(CsvRows, GuardAgainstFormulasUnlessVerbatim) {
  EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_cell(" @x"), "' @x");
  EXPECT_EQ(csv_cell("-a,b"), "\"'-a,b\"");
  EXPECT_EQ(csv_cell("-5"), "-5");
  EXPECT_EQ(csv_cell(""), "");
  EXPECT_EQ(csv_cell("=1+1", true), "=1+1");
  EXPECT_EQ(file_of({{"@id"}}, {cells_of({{"=é"}})}, kCsv), std::string(kByteOrderMark) + "./@id\n'=é\n");
  EXPECT_EQ(file_of({{"@id"}}, {cells_of({{"=é"}})}, kVerbatim), "@id\n=é\n");
}

TEST(TextRows, FindASpecialByteAtEveryPlaceOfEveryLength) {
  for (std::size_t size = 1; size < 70; ++size) {
    std::string plain;
    for (std::size_t i = 0; i < size; ++i) plain += static_cast<char>('a' + i % 26);
    ASSERT_EQ(csv_cell(plain), plain);
    for (std::size_t place = 0; place < size; ++place) {
      const auto with = [&](std::string_view part) { return std::string(plain).replace(place, 1, part); };
      for (const char* special : {",", ";", "\t", "\r", "\n"})
        ASSERT_EQ(csv_cell(with(special)), '"' + with(special) + '"');
      ASSERT_EQ(csv_cell(with("\"")), '"' + with("\"\"") + '"');
      ASSERT_EQ(json_of({}, {with("\\")}), '"' + with("\\\\") + '"');
      ASSERT_EQ(json_of({}, {with("\x1F")}), '"' + with("\\u001f") + '"');
      ASSERT_EQ(json_of({}, {with("é")}), '"' + with("é") + '"');
    }
  }
}

TEST(CsvRows, KeepSpellingsAndLeaveNullsEmpty) {
  const std::vector<NamedColumn> columns{
      {"r", {CellType::real}}, {"d", {CellType::date}}, {"l", {CellType::integer, true}}};
  const std::vector<Cells> cells{cells_of({{"-.50"}, {"NA"}}), cells_of({{"Tue, 7 Jul 2020"}, {}}),
                                 cells_of({{"1", std::nullopt, "n/a", "4"}, {}})};
  EXPECT_EQ(file_of(columns, cells, kCsv), "r,d,l\n-.50,\"Tue, 7 Jul 2020\",1|||4\n,,\n");
}

TEST(CsvRows, AreNeverBlankLines) {
  EXPECT_EQ(file_of({{""}}, {cells_of({{}, {""}, {"  "}, {"a"}})}, kCsv), "\"\"\n\"\"\n\"\"\n\"  \"\na\n");
}

TEST(CsvRows, SayWhenAJoinedValueHoldsABar) {
  const std::vector<NamedColumn> columns{{"a", {CellType::text, true}}};
  const std::vector<Cells> cells{cells_of({{"a|b"}, {"a", "b"}})};
  const auto encoder = make_encoder(columns, kCsv);
  encoder->add(cells, 1);
  EXPECT_FALSE(encoder->joined_bar());
  encoder->add(cells, 2);
  EXPECT_EQ(encoder->take().rows, 3U);
  EXPECT_TRUE(encoder->joined_bar());
}

TEST(JsonRows, HaveValidNumbersWhateverTheSpelling) {
  EXPECT_EQ(json_of({CellType::real, true}, {".5", "-.5", "1.", "1E3", "1.e-2", "7", "-0", "0.10", "NaN"}),
            "[0.5,-0.5,1.0,1E3,1.0e-2,7.0,-0.0,0.10,null]");
  EXPECT_EQ(json_of({CellType::integer}, {"-9223372036854775808"}), "-9223372036854775808");
}

TEST(JsonRows, HaveTimesInIso8601) {
  EXPECT_EQ(json_of({CellType::date, true}, {"20240229", "7 Jul 2020", "2024-01-31+02:00"}),
            R"(["2024-02-29","2020-07-07","2024-01-31"])");
  EXPECT_EQ(
      json_of({CellType::timestamp, true}, {"2024-01-31", "1969-12-31 23:59:59.25", "2024-01-01T00:00:00.000001+01"}),
      R"(["2024-01-31T00:00:00Z","1969-12-31T23:59:59.250Z","2023-12-31T23:00:00.000001Z"])");
  EXPECT_EQ(json_of({CellType::timestamp}, {"9999-12-31T23:00-02:00"}), R"("+010000-01-01T01:00:00Z")");
}

TEST(JsonRows, TellNullsFromEmptyTextsAndLists) {
  EXPECT_EQ(json_of({}, {}), "null");
  EXPECT_EQ(json_of({CellType::text, true}, {}), "[]");
  EXPECT_EQ(json_of({CellType::text, true}, {"", std::nullopt, "NA"}), R"(["",null,"NA"])");
  EXPECT_EQ(json_of({CellType::boolean, true}, {"TRUE", "", "False"}), "[true,null,false]");
}

}  // namespace
}  // namespace statsreduce
