#pragma once

#include <cstdint>
#include <string>

#include "statsreduce/error.hpp"

namespace statsreduce {

/// Writes the paper's example into `folder`: seven shards of unequal size that compose into one tree, their topology,
/// DTD and queries, and the exact answers. The U.K., China and the U.S. have 50%, 30% and 20% of the orders, and about
/// 20%, 30% and 50% of the sales. Returns the bytes of XML.
STATSREDUCE_API std::uint64_t generate_orders(const std::string& folder, std::uint64_t records, std::uint64_t seed = 1);

}  // namespace statsreduce
