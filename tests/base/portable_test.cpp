#include "base/portable.hpp"
#include <gtest/gtest.h>
#include <map>
#include <vector>

namespace statsreduce::test {
namespace {

using Nested = std::map<std::string, std::vector<std::pair<std::uint64_t, double>>>;

TEST(Portable, HasTheBytesThatTheFormatStates) {
  EXPECT_EQ(to_portable(300U, std::string("ab"), std::vector{true, false}.size(), 1.0),
            std::string("\xAC\x02\x02"
                        "ab\x02\0\0\0\0\0\0\xF0\x3F",
                        14));
}

TEST(Portable, ComesBackWholeAndRefusesEveryTruncation) {
  const Nested written{{"", {}}, {"東", {{UINT64_MAX, -0.5}, {0, 1e300}}}};
  const std::string bytes = to_portable(written);
  Nested read;
  PortableReader(bytes).read_all(read);
  EXPECT_EQ(read, written);
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(PortableReader(std::string_view(bytes).substr(0, size)).read_all(read), MalformedArchive) << size;
  EXPECT_THROW(PortableReader(bytes + 'x').read_all(read), MalformedArchive);
}

TEST(Portable, TakesNoMemoryForASizeThatIsALie) {
  std::vector<std::uint64_t> read;
  EXPECT_THROW(PortableReader(to_portable(UINT64_MAX / 2, 1U)).read_all(read), MalformedArchive);
  EXPECT_LT(read.capacity(), 100);
}

}  // namespace
}  // namespace statsreduce::test
