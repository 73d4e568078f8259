#pragma once

#include <string>
#include <vector>

#include "statsreduce/query.hpp"
#include "statsreduce/windows.hpp"

namespace statsreduce {

/// A YAML list whose keys are the options of the command line. An item with a `window` key is a window query.
struct QueryFile {
  std::vector<NamedQuery> queries;
  std::vector<NamedWindowQuery> window_queries;
};

/// Checks each query too. What an item does not say comes from `defaults`.
STATSREDUCE_API QueryFile read_query_file(const std::string& path, const Query& defaults = {});

}  // namespace statsreduce
