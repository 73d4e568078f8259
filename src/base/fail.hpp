#pragma once

#include <fmt/core.h>

#include <string>
#include <system_error>
#include <utility>

#include "statsreduce/error.hpp"

namespace statsreduce {

template <class... Args>
[[noreturn]] void fail(Fault fault, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fault, fmt::format(format, std::forward<Args>(args)...));
}

/// The system's words for the current `errno`.
inline std::string last_system_error() { return std::generic_category().message(errno); }

}  // namespace statsreduce
