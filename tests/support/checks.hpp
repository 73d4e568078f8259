#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <functional>

#include "statsreduce/query.hpp"

namespace statsreduce::test {

inline testing::AssertionResult refuses(const std::function<void()>& work, Fault fault, std::string_view part) {
  try {
    work();
  } catch (const Error& error) {
    if (error.fault() == fault && std::string_view(error.what()).find(part) != std::string_view::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "status " << static_cast<int>(error.fault()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "no error; expected " << part;
}

inline double estimate_of(const Interval& interval) { return interval.estimate.value_or(NAN); }

inline bool covers(const Interval& interval, double truth) {
  const double slack = 1e-9 * std::abs(truth);
  return interval.low.value_or(-HUGE_VAL) <= truth + slack && truth - slack <= interval.high.value_or(HUGE_VAL);
}

/// The folder of real files, or an empty string.
inline std::string corpus() {
  const char* folder = std::getenv("STATSREDUCE_CORPUS");
  return folder != nullptr ? folder : "";
}

}  // namespace statsreduce::test
