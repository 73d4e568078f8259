#pragma once

#include <cstdint>
#include <span>

#include "rows/byte_buffer.hpp"

// How Parquet stores small numbers of `width` bits each: levels, indices into a dictionary, and booleans.

namespace statsreduce {

/// The lowest bits first, padded with zeros to a multiple of eight numbers.
template <class Number>
void append_bit_packed(std::span<const Number> numbers, unsigned width, ByteBuffer& out);

/// The hybrid that Parquet calls RLE: a long run is its length and its number, and what lies between runs is packed.
template <class Number>
void append_runs(std::span<const Number> numbers, unsigned width, ByteBuffer& out);

}  // namespace statsreduce
