#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "scan/cuts.hpp"

namespace statsreduce {

/// A stretch of an input that has been read. A cut at offset 0 stands for the input's start, or for its end.
struct ReadRange {
  std::string input;  ///< Canonical.
  Cut from, to;
  std::string error;  ///< Why the reading failed, if it did.
  std::uint8_t fault = 0;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& input& from& to& error& fault;
  }
};

/// The ranges that lead from the start of each input to its end, or to an error. A range that began at a wrong guess is
/// on no such chain, because the range before it read on.
class ConfirmedRanges {
 public:
  explicit ConfirmedRanges(const std::vector<ReadRange>& ranges);

  [[nodiscard]] bool holds(const ReadRange& range) const;
  /// The ranges at which a chain broke off.
  [[nodiscard]] const std::vector<ReadRange>& failures() const { return failures_; }

 private:
  std::map<std::string, std::vector<Cut>> starts_;  ///< Of the inputs that were read to their end.
  std::vector<ReadRange> failures_;
};

}  // namespace statsreduce
