#pragma once

#include <exception>
#include <string_view>

namespace statsreduce {

constexpr std::string_view kOutOfMemory =
    "out of memory. A sketch needs less with a smaller --size or fewer --threads; an exact query needs memory for each "
    "group, and for each value of a quantile or a distinct count";

/// Also where a thread could not get its stack.
bool is_lack_of_memory(const std::exception& error);

}  // namespace statsreduce
