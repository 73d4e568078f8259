#pragma once

#include <cstddef>
#include <cstdint>

namespace statsreduce {

// What a document may hold. docs/input.md states these.
constexpr std::size_t kDeepestNesting = 4096;
constexpr std::size_t kLongestName = 64 << 10;
constexpr std::size_t kMostAttributes = 10000;
constexpr std::size_t kLongestToken = 128 << 20;  ///< One tag, text, comment or DOCTYPE.

/// Wide loads may read this far past the end of any bytes that are scanned.
constexpr std::size_t kScanPadding = 128;

}  // namespace statsreduce
