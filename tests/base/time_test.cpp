#include "base/time.hpp"

#include <ctime>

#include "base/random.hpp"
#include "support/checks.hpp"

namespace statsreduce::test {
namespace {

std::optional<double> seconds(std::string_view text) {
  const std::optional<WrittenTime> time = read_time(text);
  return time ? std::optional(time->instant.as_seconds()) : std::nullopt;
}

TEST(Time, ReadsIso8601AndRfc2822) {
  for (const char* same :
       {"2024-02-29T12:30:00Z", "2024-02-29T12:30", "2024-02-29 12:30:00.000", "2024-02-29T14:30:00+02:00",
        "2024-02-29T07:00:00-0530", "20240229T123000Z", "2024-02-29 12:30:00 UTC", "Thu, 29 Feb 2024 12:30:00 GMT",
        "29 Feb 2024 07:30 EST", "Thursday, 29 February 24 14:30:00 +0200 (EET)", "Fri,  1 MAR 2024 0:30:00 +1200"}) {
    EXPECT_EQ(seconds(same), 1709209800.0) << same;
  }
  EXPECT_EQ(seconds("1969-12-31"), -86400.0);
  EXPECT_EQ(seconds("19691231"), -86400.0);
  EXPECT_EQ(seconds("1970-01-01T00:00:01,25"), 1.25);
  for (const char* wrong : {"2023-02-29", "01/02/2024", "2024-13-01", "2024-01-01T25:00", "2024-01-01T10:00 CET",
                            "2024-0101", "yesterday", "", "12 May 19", "31 Apr 2024 10:00 GMT", "1 May 2024 10:00 IST"})
    EXPECT_EQ(seconds(wrong), std::nullopt) << wrong;
  EXPECT_EQ(format_time(1709209800.5), "2024-02-29T12:30:00.500Z");
}

TEST(Time, ReadsWhatTheCLibraryWrites) {
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    const auto instant = static_cast<std::time_t>(random.below(8'000'000'000)) - 2'000'000'000;
    const long offset = (static_cast<long>(random.below(105)) - 48) * 900;
    const std::time_t local = instant + offset;
    std::tm fields{};
    gmtime_r(&local, &fields);
    fields.tm_gmtoff = offset;
    const auto written = [&](const char* format) {
      std::array<char, 64> text{};
      return std::string(text.data(), std::strftime(text.data(), text.size(), format, &fields));
    };
    for (const char* format : {"%Y-%m-%dT%H:%M:%S%z", "%a, %d %b %Y %H:%M:%S %z"})
      ASSERT_EQ(seconds(written(format)), static_cast<double>(instant)) << written(format);
    const char* const american = "%m/%d/%Y %I:%M:%S %p %z";
    ASSERT_EQ(seconds(parse_time(written(american), american).value_or("")), static_cast<double>(instant));
    for (const char* format : {"%m/%d/%Y", "%d.%m.%Y %H:%M", "%b %d, %Y", "%d-%b-%y", "%a %b %d %H:%M:%S %z %Y"})
      ASSERT_TRUE(looks_like_a_date(written(format))) << written(format);
  }
  for (const char* other : {"1.2.30", "10.0.0.1", "555-12-345", "May", "12 kg"}) EXPECT_FALSE(looks_like_a_date(other));
}

TEST(Time, SpellsOnlyWhatAFormatGives) {
  EXPECT_EQ(parse_time("03/2015", "%m/%Y"), "2015-03");
  EXPECT_EQ(parse_time("2015.032", "%Y.%j"), "2015-02-01");
  EXPECT_EQ(parse_time("1709209800", "%s"), "2024-02-29T12:30:00Z");
  for (const char* wrong : {"02/30/2015", "13/01/2015", "02/03/2015 x", "02/03"})
    EXPECT_EQ(parse_time(wrong, "%m/%d/%Y"), std::nullopt) << wrong;
  EXPECT_EQ(parse_time("10:30", "%H:%M"), std::nullopt);
}

}  // namespace
}  // namespace statsreduce::test
