#pragma once

#include <string>

#include "cluster/collection.hpp"

namespace statsreduce {

enum class OutputKind { sketch, page, extract };

/// Refuses an output that would replace an input, or data of another kind than its own: `-o *.xml` with the output's
/// name forgotten would destroy the first shard. A sketch may replace one that it adds to.
void check_output(const std::string& output, OutputKind kind, const Gathering& inputs);

}  // namespace statsreduce
