#include "base/invariant.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

namespace statsreduce {

void invariant_is_broken(const char* claim, std::source_location where) {
  throw std::logic_error(fmt::format("a bug, which please report: it should hold that {} ({}:{})", claim,
                                     std::filesystem::path(where.file_name()).filename().native(), where.line()));
}

}  // namespace statsreduce
