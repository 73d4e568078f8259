#pragma once

#include <string_view>

#include "statsreduce/query.hpp"

namespace statsreduce {

/// As options and results spell it.
constexpr std::string_view name_of(Aggregate::Kind kind) {
  switch (kind) {
    case Aggregate::count: return "count";
    case Aggregate::sum: return "sum";
    case Aggregate::avg: return "avg";
    case Aggregate::min: return "min";
    case Aggregate::max: return "max";
    case Aggregate::median: return "median";
    case Aggregate::quantile: return "quantile";
    case Aggregate::distinct: return "distinct";
    case Aggregate::stddev: return "stddev";
  }
  return "unknown";
}

}  // namespace statsreduce
