#include <fmt/format.h>
#include <hwy/targets.h>

#include "outline/path_index.hpp"
#include "sketch/format/file.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

using enum ValueType;

const std::vector<std::pair<ValueType, std::vector<std::string>>> kExamples{
    {none, {"", "NA", "n/a", "-", "null", "NaN"}},
    {integer, {"0", "7", "-12", "20240131", "9007199254740992", "-9223372036854775808"}},
    {wide_integer, {"9007199254740993", "9223372036854775807", "-9007199254740993"}},
    {real, {"1.5", "500.0", "5.", ".5", "-0", "-0.0", "0.25", "1e3", "12345678901234567890.5"}},
    {boolean, {"true", "FALSE", "True"}},
    {date, {"2024-02-29", "2023-06-15", "2023-06-15Z", "7 Jul 2020"}},
    {timestamp,
     {"2023-06-15T10:30", "2023-06-15 24:00:00", "2023-06-15T23:59:60Z", "2023-06-15T10:30:00.123456000+21:00",
      "20230615T103000", "Tue, 7 Jul 2020 08:00:00 +0200"}},
    {text,
     {"0501",
      "-05",
      "00",
      "00.5",
      "+5",
      "+0.5",
      "9223372036854775808",
      "1,5",
      "1e999",
      "yes",
      "truer",
      "2023-02-29",
      "2023-02-30",
      "2023-04-31",
      "2023-06-00",
      "2023-13-01",
      "2023-06-15x",
      "2023-06-15T25:00:00Z",
      "2023-06-15T10:30:00.1234567",
      "Tue, 31 Jun 2020 08:00:00 +0200"}}};

ValueType type_of_all(const std::vector<std::string>& values) {
  ValueType type = none;
  for (const std::string& value : values) type = join(type, type_of_value(trim(value), parse_value(trim(value))));
  return type;
}

TEST(Types, OfSingleValues) {
  for (const auto& [type, values] : kExamples) {
    for (const std::string& value : values) EXPECT_EQ(type_of_all({value}), type) << value;
  }
}

TEST(Types, JoinInAnyOrder) {
  EXPECT_EQ(join(integer, real), real);
  EXPECT_EQ(join(integer, wide_integer), wide_integer);
  EXPECT_EQ(join(wide_integer, real), text);
  EXPECT_EQ(join(date, timestamp), timestamp);
  EXPECT_EQ(join(integer, date), text);
  EXPECT_EQ(join(integer, boolean), text);
  for (const auto& [a, of_a] : kExamples) {
    for (const auto& [b, of_b] : kExamples) {
      for (const auto& [c, of_c] : kExamples) EXPECT_EQ(join(join(a, b), c), join(join(c, b), a));
    }
  }
}

constexpr std::uint64_t kKinds = 12;

std::string usual_value(Random& random, std::uint64_t kind) {
  std::string time = format_time(1.67e9 + static_cast<double>(random.below(45'000'000)));
  const std::string day = time.substr(0, 10);
  const auto number = static_cast<std::int64_t>(random.below(100'000));
  const char sign = number % 2 == 0 ? '+' : '-';
  switch (kind) {
    case 0: return std::to_string(number);
    case 1: return std::to_string(number - 50'000);
    case 2: return std::to_string(number + 1'500'000'000'000'000'000);
    case 3: return fmt::format("{:.2f}", static_cast<double>(number - 9000) / 100);
    case 4: return number % 2 == 0 ? "true" : "False";
    case 5: return format_time(1.6e9 + 86400 * static_cast<double>(number % 3000)).substr(0, 10);
    case 6: return time;
    case 7: return fmt::format("{}.{:03}{}{:02}:30", time.substr(0, 19), number % 1000, sign, number % 24);
    case 8: return fmt::format("{} {}.{:06}000", day, time.substr(11, 8), number);
    case 9: return fmt::format("{}{}{:02}00", day, sign, number % 13);
    case 10: return fmt::format("{}.{}", time.substr(0, 19), number);
    default: return fmt::format("Tue, {} Jul 2020 {} GMT", 1 + number % 31, time.substr(11, 8));
  }
}

/// One of the examples, or a usual value with one byte changed.
std::string odd_value(Random& random, std::uint64_t kind) {
  if (random.below(3) == 0) return pick(random, pick(random, kExamples).second);
  std::string value = usual_value(random, kind);
  value[random.below(value.size())] = pick(random, std::string_view("0012345699.,+-:TZ e"));
  return value;
}

std::string element(std::uint64_t field, const std::string& value) {
  switch (field / kKinds % 5) {
    case 0: return fmt::format("<f{0}>\n {1} </f{0}>", field, value);
    case 1: return fmt::format("<f{0}><![CDATA[{1}]]></f{0}>", field, value);
    case 2: return fmt::format("<f{0} name='k'>{1}</f{0}>", field, value);
    default: return fmt::format("<f{0}>{1}</f{0}>", field, value);
  }
}

TEST(Types, NoticeOneOddValueAmongManyOnAnyThreads) {
  const TempFolder folder;
  constexpr std::uint64_t rows = 2500;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    std::vector<std::vector<std::string>> fields(10 * kKinds);
    for (std::uint64_t field = 0; field < fields.size(); ++field) {
      std::vector<std::string>& values = fields[field];
      while (values.size() < rows) values.push_back(usual_value(random, field % kKinds));
      if (seed % 3 == 0) std::ranges::sort(values);  // so that most widen the range
      values[random.below(rows)] = odd_value(random, field % kKinds);
    }
    std::string xml = "<r>";
    for (std::uint64_t row = 0; row < rows; ++row) {
      xml += "<e>";
      for (std::uint64_t field = 0; field < fields.size(); ++field) xml += element(field, fields[field][row]);
      xml += "</e>";
    }
    SketchJob job = job_for({folder.write("a.xml", xml + "</r>")}, {.size = 4 << 20});
    job.policy.least_piece = 100'000 + random.below(1'000'000);
    for (const unsigned threads : {1U, 3U}) {
      const SketchData sketch = run_alone(job, threads);
      const PathNode& record = *sketch.summary.find("r")->find("e");
      for (std::uint64_t field = 0; field < fields.size(); ++field) {
        EXPECT_EQ(record.find(fmt::format("f{}", field))->field().type, type_of_all(fields[field]))
            << "seed " << seed << ", field " << field << ", " << threads << " threads";
      }
    }
  }
}

void expect_each_wrong_byte_is_noticed() {
  const TempFolder folder;
  const std::string usual = "2023-02-20T20:30:40.1234560+10:30";
  for (const std::string& time : {usual.substr(0, 10), usual.substr(0, 27), usual.substr(0, 23) + usual.substr(27)}) {
    // The odd time lies between others, and follows one of its month.
    const std::vector<std::string> before{"2020-01-01" + time.substr(10), "2025-01-01" + time.substr(10), time, time};
    std::string xml = "<r>";
    std::vector<std::string> odd;
    for (std::size_t place = 0; place < time.size(); ++place) {
      for (const char c : std::string_view("0123456789+,-./:T")) {
        odd.push_back(time);
        odd.back()[place] = c;
      }
    }
    for (std::size_t field = 0; field < odd.size(); ++field) {
      const auto add = [&](std::string_view value) { xml += fmt::format("<f{0}><v>{1}</v><w/></f{0}>", field, value); };
      for (int day = 0; day < 140; ++day) add(format_time(1.6e9 + 86400.0 * day).substr(0, 10) + time.substr(10));
      for (const std::string& value : before) add(value);
      add(odd[field]);
      add(time);
    }
    for (int path = 0; path < 2100; ++path) xml.insert(3, fmt::format("<p{}/>", path));  // then 64 values are many
    const SketchData sketch = sketch_of(folder.write("a.xml", xml + "</r>"), {.size = 2000});
    for (std::size_t field = 0; field < odd.size(); ++field) {
      const FieldStats stats = sketch.summary.find("r")->find(fmt::format("f{}", field))->find("v")->field();
      ASSERT_TRUE(stats.values.many);
      EXPECT_EQ(stats.type, type_of_all({time, odd[field]})) << odd[field];
    }
  }
}

TEST(Types, NoticeEachWrongByteOfATimeOfAFamiliarShapeOnEveryTarget) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect_each_wrong_byte_is_noticed();
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Types, AreStoredButTellNothingOfADroppedField) {
  const TempFolder folder;
  const std::string file = folder.write("a.xml", "<r><e a='1' b='1'><t k='x' v='true'/></e></r>");
  std::string bytes;
  write_sketch(sketch_of(file, {.drop = {"@a", "@v"}}), [&](std::string_view part) { bytes += part; });
  const SketchData sketch = sketch_from_bytes(bytes);
  const PathNode& record = *sketch.summary.find("r")->find("e");
  EXPECT_EQ(record.find("@a")->unkeyed.type, text);
  EXPECT_EQ(record.find("@b")->unkeyed.type, integer);
  EXPECT_EQ(record.find("t")->find("@v")->keyed.at("k=x").type, text);
}

TEST(Types, OfFormat1ComeFromItsListedValues) {
  std::set<ValueType> met;
  for (const char* name : {"orders", "sampled", "whole", "drop"}) {
    const SketchData old = read_sketch(fmt::format("{}/format-1/{}.srk", STATSREDUCE_FIXTURES, name));
    const PathIndex index(old.summary);
    for (PathId id = 1; id < index.size(); ++id) {
      const FieldStats& field = index[id].node->unkeyed;
      std::vector<std::string> listed;
      for (const auto& [value, times] : field.values.counts) listed.push_back(value);
      EXPECT_EQ(field.type, field.values.many ? text : type_of_all(listed)) << index.text(id);
      met.insert(field.type);
    }
  }
  EXPECT_TRUE(met.contains(integer));
}

}  // namespace
}  // namespace statsreduce::test
