#pragma once

#include <source_location>

namespace statsreduce {

/// Throws `std::logic_error`, which no code catches as a user's `Error`.
[[noreturn]] void invariant_is_broken(const char* claim, std::source_location where);

/// States what must hold unless we have a bug. It is checked in every build, because a wrong answer is worse than
/// none; so keep it out of loops over bytes or values.
inline void invariant(bool holds, const char* claim, std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]]
    invariant_is_broken(claim, where);
}

}  // namespace statsreduce
