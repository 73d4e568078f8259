#include "base/invariant.hpp"
#include <gtest/gtest.h>
#include <stdexcept>

namespace statsreduce::test {
namespace {

TEST(Invariant, IsCheckedInThisBuildAndNamesItsPlace) {
  invariant(true, "holds");
  try {
    invariant(false, "two is odd");
    FAIL();
  } catch (const std::logic_error& error) {
    EXPECT_NE(std::string_view(error.what()).find("two is odd"), std::string_view::npos);
    EXPECT_NE(std::string_view(error.what()).find("invariant_test.cpp"), std::string_view::npos);
  }
}

}  // namespace
}  // namespace statsreduce::test
