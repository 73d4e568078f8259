#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "statsreduce/query.hpp"

namespace statsreduce {

struct ValidateOptions {
  std::string dtd;  ///< A DTD file to use in place of those that the sketch holds.
  double confidence = 0.95;
};

/// A witness: where a tree breaks its DTD, and how.
struct Violation {
  std::string file;          ///< Empty if only the summary shows it.
  std::uint64_t offset = 0;  ///< In bytes of XML as read: unpacked, in UTF-8, with entities expanded.
  std::uint64_t line = 0;    ///< 0 if not known.
  std::string element;       ///< Its path.
  std::string problem;       ///< What was expected, and what was found.

  auto operator<=>(const Violation&) const = default;
};

struct Verdict {
  static constexpr std::size_t kMostWitnesses = 20;

  bool valid = true;
  bool exact = false;  ///< Every node was checked.
  double confidence = 0.95;
  std::uint64_t elements = 0;
  std::uint64_t checked = 0;
  Interval invalid_share;
  bool lacks_values = false;          ///< `--drop` took some, and those were not checked.
  std::vector<Violation> violations;  ///< The first few.
  std::vector<std::string> left_out;
};

}  // namespace statsreduce
