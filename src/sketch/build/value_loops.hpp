#pragma once

#include <span>
#include <vector>

#include "scan/tokenizer.hpp"
#include "sketch/build/field_counter.hpp"

namespace statsreduce {

/// Runs the scanner's loop, and counts each value in it. A token's rate is what its value would add to the chance
/// of being kept, by thresholds that may be out of date, and so never too little.
void walk_and_count(Tokenizer& tokenizer, FieldCounters& counters);

/// Adds the exact weights of the values in some `buckets` to their features, and brings their rates up to date.
void weigh_values(std::span<const Token> tokens, std::uint32_t buckets, const char* text, FieldCounters& counters,
                  std::vector<Feature*>& weighted);

}  // namespace statsreduce
