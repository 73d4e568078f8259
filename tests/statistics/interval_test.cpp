#include "statistics/interval.hpp"
#include <gtest/gtest.h>
#include <boost/math/special_functions/gamma.hpp>
#include "base/random.hpp"

namespace statsreduce::test {
namespace {

TEST(Intervals, AreFayAndFeuersGammaBounds) {
  Random random(1);
  for (const int units : {1, 2, 7, 100, 50000}) {
    Total total{10, {.largest = 40}, {}};
    for (int i = 0; i < units; ++i) total.add(2 * random.uniform(), 20);
    const auto [sum, squares, largest] = total.positive;
    const double low = squares / sum * boost::math::gamma_p_inv(sum * sum / squares, 0.025);
    const double high =
        (squares + 1600) / (sum + 40) * boost::math::gamma_p_inv(std::pow(sum + 40, 2) / (squares + 1600), 0.975);
    const Range bounds = GammaIntervals(0.95).bounds(total);
    EXPECT_NEAR(bounds.low, 10 + low, 1e-3 * (high - low));
    EXPECT_NEAR(bounds.high, 10 + high, 1e-3 * (high - low));
  }
}

}  // namespace
}  // namespace statsreduce::test
