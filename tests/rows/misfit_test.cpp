#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "base/random.hpp"
#include "base/time.hpp"
#include "base/usual_times.hpp"
#include "rows/cell_values.hpp"
#include "tables.hpp"

namespace statsreduce {
namespace {

class Misfits : public testing::TestWithParam<TableFormat> {
 protected:
  static std::optional<Misfit> misfit_of(const std::vector<NamedColumn>& columns, const std::vector<Cells>& cells) {
    try {
      file_of(columns, cells, {GetParam()});
    } catch (const Misfit& misfit) {
      return misfit;
    }
    return std::nullopt;
  }

  static void expect_misfits(CellType type, std::initializer_list<std::string_view> values) {
    for (const std::string_view value : values) {
      for (const bool is_list : {false, true}) {
        const std::optional<Misfit> misfit = misfit_of({{"a", {type, is_list}}}, {cells_of({{"NA"}, {""}, {value}})});
        ASSERT_TRUE(misfit) << value;
        EXPECT_EQ(misfit->row, 2U);
        EXPECT_EQ(misfit->value, value);
        EXPECT_FALSE(misfit->is_second_value);
      }
    }
  }
};

TEST_P(Misfits, AreValuesThatATypeWouldChange) {
  expect_misfits(CellType::integer, {"0501", "+5", "-01", "1.0", "1e3", "1 2", "--1", "x", "9223372036854775808",
                                     "-9223372036854775809", "18446744073709551617"});
  expect_misfits(CellType::real,
                 {"0501", "+5", "00.5", ".", "-.", "e3", "1e", "1.2.3", "1,5", "0x10", "inf", "--1", "1e999", "1e-999",
                  "9007199254740993", "-9007199254740993.00", "100000000000000000000000"});
  expect_misfits(CellType::boolean, {"1", "yes", "t", "truer"});
  expect_misfits(CellType::date, {"2023-02-29", "2024-13-01", "2024-03", "2024-01-31T10:30", "31/01/2024"});
  expect_misfits(CellType::timestamp, {"2023-02-29T10:30", "2024-01-31T25:00", "2024-01-31T10:30:00.0000001",
                                       "20240131T103000.0000000000000000001", "2015"});
}

TEST_P(Misfits, IncludeASecondValue) {
  const std::optional<Misfit> misfit =
      misfit_of({{"a"}, {"b"}}, {cells_of({{}, {}}), cells_of({{"x"}, {"y", "z", "!"}})});
  ASSERT_TRUE(misfit);
  EXPECT_EQ(misfit->column, 1U);
  EXPECT_EQ(misfit->row, 1U);
  EXPECT_EQ(misfit->value, "z");
  EXPECT_TRUE(misfit->is_second_value);
}

TEST_P(Misfits, ComeInTheOrderOfReading) {
  const std::vector<NamedColumn> columns(3, {"n", {CellType::integer}});
  const std::optional<Misfit> misfit = misfit_of(
      columns, {cells_of({{"1"}, {"2"}, {"a"}}), cells_of({{"1"}, {"b"}, {"3"}}), cells_of({{"1"}, {"c"}, {"3"}})});
  ASSERT_TRUE(misfit);
  EXPECT_EQ(misfit->value, "b");
}

TEST_P(Misfits, AreNotLookedForBeyondTheRowsGiven) {
  const std::vector<NamedColumn> columns{{"n", {CellType::integer}}};
  const auto encoder = make_encoder(columns, {GetParam()});
  encoder->add(std::vector{cells_of({{"1"}, {"x"}})}, 1);
  EXPECT_EQ(encoder->take().rows, 1U);
}

INSTANTIATE_TEST_SUITE_P(Formats, Misfits, testing::Values(TableFormat::csv, TableFormat::jsonl, TableFormat::parquet));

TEST(CellValues, ReachTheEndsOfTheirTypes) {
  EXPECT_EQ(read_integer_cell("9223372036854775807"), INT64_MAX);
  EXPECT_EQ(read_integer_cell("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(read_real_cell("9007199254740994"), 0x1p53 + 2);
  EXPECT_EQ(read_real_cell("18446744073709551616.0"), 0x1p64);
  EXPECT_EQ(read_real_cell("1e23"), 1e23);
  EXPECT_EQ(read_date_cell("1969-12-31"), -1);
  EXPECT_EQ(read_timestamp_cell("1969-12-31T23:59:59.99999900000000000000000"), -1);
}

TEST(CellValues, AreTheNearestDoubles) {
  Random random(1);
  for (int i = 0; i < 100'000; ++i) {
    const std::uint64_t whole = random.bits() >> (14 + random.below(50));
    const std::uint64_t decimals = random.bits() >> random.below(64);
    const std::string text = fmt::format("{}.{:03}", whole, decimals);
    ASSERT_EQ(read_real_cell(text), std::strtod(text.c_str(), nullptr)) << text;
  }
}

TEST(CellValues, TakeShortcutsToJustTheTimesThatReadTimeGives) {
  constexpr std::string_view marks = "0123456789012-:.TZ /+\xB0";
  Random random(1);
  int shortcuts = 0;
  for (int i = 0; i < 300'000; ++i) {
    std::string text = std::string("2000-02-28T23:50:59.1234567").substr(0, 9 + random.below(19));
    if (random.below(2) == 0) text += 'Z';
    for (auto changes = random.below(4); changes > 0; --changes)
      text[random.below(text.size())] = marks[random.below(marks.size())];
    const std::optional<WrittenTime> time = read_time(text);
    if (const auto days = usual_date(text)) {
      ASSERT_TRUE(time && time->instant == Instant{*days * kSecondsPerDay}) << text;
    }
    if (const auto microseconds = usual_timestamp(text)) {
      ASSERT_TRUE(time) << text;
      const auto fraction = static_cast<std::uint64_t>(*microseconds - time->instant.seconds * kMicrosecondsPerSecond);
      ASSERT_EQ(fraction * 1'000'000'000'000, time->instant.attoseconds) << text;
      ++shortcuts;
    }
  }
  EXPECT_GT(shortcuts, 10'000);
}

}  // namespace
}  // namespace statsreduce
