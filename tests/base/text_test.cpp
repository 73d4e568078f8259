#include "base/text.hpp"
#include <gtest/gtest.h>
#include <cstdio>
#include <memory>
#include "base/random.hpp"

namespace statsreduce::test {
namespace {

std::string random_bytes(Random& random, std::string_view alphabet) {
  std::string text;
  for (std::uint64_t left = random.below(12); left > 0; --left) text += alphabet[random.below(alphabet.size())];
  return text;
}

TEST(Text, IsCutBetweenCharacters) {
  EXPECT_EQ(leading_bytes("a東京", 3), "a");
  EXPECT_EQ(leading_bytes("a東京", 4), "a東");
  EXPECT_EQ(leading_characters("a東京", 2), "a東");
  EXPECT_EQ(display_width("a東京e\u0301"), 6);
  EXPECT_EQ(fit_width("東京東京", 6), "東京…");
  EXPECT_EQ(fit_width("東京東", 6), "東京東");
}

TEST(Text, ThatIsPrintableHasNothingThatATerminalObeys) {
  EXPECT_EQ(printable("\x1B[31m\n\xC2\x9B\xFFé"), R"(\x1b[31m\n\u009b\xffé)");
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    const std::string shown = printable(random_bytes(random, "a\x1B\r\n\x7F\xC2\x9B\xE2\x80\xAE\xFF"));
    EXPECT_EQ(shown.find_first_of("\x1B\r\n\x7F\xFF"), std::string::npos);
    EXPECT_EQ(shown.find("\xC2\x9B"), std::string::npos);
    EXPECT_EQ(printable(shown), shown);
  }
}

TEST(Text, QuotedForAShellComesBackFromOne) {
  Random random(1);
  std::string script = "printf '<%s>'";
  std::string expected;
  for (int round = 0; round < 500; ++round) {
    const std::string text = random_bytes(random, "a'\"\\$ *?~#\n=-");
    script += ' ' + shell_word(text);
    expected += '<' + text + '>';
  }
  FILE* shell = popen(script.c_str(), "r");
  ASSERT_NE(shell, nullptr);
  std::string printed(2 * expected.size(), '\0');
  printed.resize(std::fread(printed.data(), 1, printed.size(), shell));
  EXPECT_EQ(pclose(shell), 0);
  EXPECT_EQ(printed, expected);
}

TEST(Text, OfSizesAndCounts) {
  EXPECT_EQ(format_bytes(999), "999 bytes");
  EXPECT_EQ(format_bytes(999.6e3), "1.0 MB");
  EXPECT_EQ(size_option(1025), "2K");
  EXPECT_EQ(size_option((32 << 20) + 1), "33M");
  EXPECT_EQ(count_of(1, "file"), "1 file");
  EXPECT_EQ(count_of(1234567, "file"), "1,234,567 files");
  EXPECT_EQ(without_percent_escapes("a%20b%zz%41"), "a b%zzA");
}

}  // namespace
}  // namespace statsreduce::test
