#include "base/number.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include "base/exact_sum.hpp"
#include "base/random.hpp"
#include "base/value.hpp"
#include "support/checks.hpp"

namespace statsreduce::test {
namespace {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

Number number(const std::string& text) { return Number::of_text(text, parse_value(text).number); }

TEST(Number, KeepsEveryDigitOfIntegersOfUpTo64Bits) {
  Random random(1);
  const auto draw = [&] {
    const Integer magnitude = random.bits() >> random.below(14);
    return random.below(2) == 0 ? magnitude : -magnitude;
  };
  for (int i = 0; i < 20000; ++i) {
    const Integer one = draw();
    const Integer other = i % 2 == 0 ? draw() : one + random.below(3) - 1;
    const Number left = number(one.str());
    const Number right = number(other.str());
    ASSERT_EQ(left.text(), one.str());
    ASSERT_EQ(left < right, one < other) << one << ' ' << other;
    ASSERT_EQ(left == right, one == other) << one << ' ' << other;
    ASSERT_EQ((left + right).text(), (one + other).str());
    ASSERT_EQ((left - right).text(), (one - other).str());
    ASSERT_EQ((left % 1000).text(), (one % 1000).str());
    ASSERT_EQ((left * 1000 / 10).text(), (one * 100).str());
  }
}

TEST(Number, BecomesTheShortestTextThatReadsBack) {
  EXPECT_EQ(format_number(0.1 + 0.2), "0.30000000000000004");
  EXPECT_EQ(format_number(-0.0), "0");
  EXPECT_EQ(format_number(1705312800.000001), "1705312800.000001");
  Random random(2);
  for (int i = 0; i < 5000; ++i) {
    const double real = std::ldexp(random.normal(), static_cast<int>(random.below(400)) - 200);
    ASSERT_EQ(parse_value(format_number(real)).number, real);
  }
}

TEST(ExactSum, IsRoundedOnceInAnyOrder) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    // Large terms cancel, and leave small ones whose sum a double holds.
    std::vector<double> terms;
    double truth = 0;
    for (int i = 0; i < 20; ++i) {
      const double large = std::ldexp(random.normal(), static_cast<int>(random.below(2000)) - 980);
      const double small = static_cast<double>(random.below(4000)) / 8;
      for (const double term : {large, small, -large})
        terms.insert(terms.begin() + static_cast<std::ptrdiff_t>(random.below(terms.size() + 1)), term);
      truth += small;
    }
    std::array<ExactSum, 2> halves;
    for (const double term : terms) halves[random.below(2)].add(term);
    halves[0].merge(halves[1]);
    ASSERT_EQ(halves[0].value().real(), truth) << seed;
  }
}

TEST(ExactSum, TakesATermManyTimesAsItWouldOneByOne) {
  for (const Number term : {Number(0.1), Number(-1e-9), number("7654321098765432101")}) {
    ExactSum one_by_one;
    for (int i = 0; i < 70001; ++i) one_by_one.add(term);
    ExactSum at_once;
    at_once.add(term, 70001);
    EXPECT_EQ(at_once.value().text(), one_by_one.value().text());
  }
}

TEST(ExactSum, OverflowsOnlyIfItsValueDoes) {
  ExactSum sum;
  sum.add(1e308, 2);
  EXPECT_EQ(sum.value().real(), HUGE_VAL);
  EXPECT_EQ(sum.mean(2).real(), 1e308);
  sum.add(-1e308);
  EXPECT_EQ(sum.value().real(), 1e308);
}

TEST(UsualNumber, ReadsAsTheFullReadingDoesOrNotAtAll) {
  Random random(3);
  int read = 0;
  for (int i = 0; i < 200000; ++i) {
    std::string text;
    for (std::uint64_t length = random.below(18); length > 0; --length)
      text += "01234567890123456789..-e"[random.below(24)];
    const std::optional<double> usual = usual_number(text);
    if (!usual) continue;
    ++read;
    ASSERT_EQ(parse_value(text).kind, ValueKind::number) << text;
    ASSERT_EQ(*usual, std::stod(text)) << text;
  }
  EXPECT_GT(read, 50000);
}

}  // namespace
}  // namespace statsreduce::test
