#pragma once

#include <compare>
#include <cstdint>

namespace statsreduce {

/// What, beside the options, decided which units a record sample holds. Each member but the first is a fingerprint,
/// made by running that part of the code on fixed inputs; so a change to a hash or a constant shows without anyone's
/// remembering it.
struct SampleRules {
  std::uint64_t revision = 0;     ///< Raised by hand, for a change that no fingerprint shows.
  std::uint64_t draws = 0;        ///< A unit's random draw. Its probability cannot be found without it.
  std::uint64_t feature_ids = 0;  ///< The hashes that name features.
  std::uint64_t allowances = 0;   ///< What each feature may keep, and when it is switched off.
  std::uint64_t units = 0;        ///< Which elements are records.

  /// Those of this program.
  static const SampleRules& current();

  auto operator<=>(const SampleRules&) const = default;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& revision& draws& feature_ids& allowances& units;
  }
};

}  // namespace statsreduce
