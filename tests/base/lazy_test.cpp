#include "base/lazy.hpp"
#include <gtest/gtest.h>
#include <atomic>
#include "base/parallel.hpp"

namespace statsreduce::test {
namespace {

TEST(Lazy, LoadsOnceForAllThreadsAndAgainAfterAFailure) {
  std::atomic<int> loads = 0;
  const auto value = Lazy<int>::from([&] {
    if (++loads == 1) throw std::runtime_error("not yet");
    return 7;
  });
  EXPECT_EQ(loads, 0);
  EXPECT_THROW(std::ignore = *value, std::runtime_error);
  in_parallel(8, [&](std::size_t) { EXPECT_EQ(*value, 7); });
  EXPECT_EQ(loads, 2);
}

}  // namespace
}  // namespace statsreduce::test
