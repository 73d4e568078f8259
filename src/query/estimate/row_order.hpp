#pragma once

#include <optional>
#include <span>
#include <vector>

#include "statsreduce/query.hpp"

namespace statsreduce {

/// The rows' indices by the estimates in `column`, largest first, and else by key. Keys come as numbers, times, text
/// and then the null group, each in their own order.
std::vector<std::size_t> row_order(std::span<const Row> rows, std::optional<std::size_t> column);

}  // namespace statsreduce
