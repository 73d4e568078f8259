#pragma once

#include <algorithm>
#include <cstdint>

#include "scan/tape.hpp"

// What sketching hangs on the scanner's paths, transitions and tape.

namespace statsreduce {

struct Feature;
struct FieldCounter;

/// A bound on what a value or a tag adds to its unit's chance of being kept, where `kCertain` is a chance of 1. These
/// are the tape's scores, so the scanner sums them for each unit as it goes.
using Rate = Score;
constexpr Rate kCertain = kFullScore;

/// Rounds up.
constexpr Rate to_rate(double chance) {
  return chance > 0 ? static_cast<Rate>(std::min(chance, 1.0) * kCertain) + 1 : 0;
}

struct OnTransition {
  FieldCounter* counter;  ///< For the value before it. First, because the hot loop reads it.
  std::uint64_t seen_by;  ///< The node sampler's last watcher that has noted its names.
  std::uint32_t taken;    ///< Within the unit that is being weighed.
  std::uint8_t bucket;    ///< A copy of the counter's.
};

inline OnTransition& attached(Transition& transition) { return transition.attachment.as<OnTransition>(); }
inline const OnTransition& attached(const Transition& transition) { return transition.attachment.as<OnTransition>(); }

/// The feature that counts a path's occurrences; null until it has one.
inline Feature*& feature_of(Path& path) { return path.attachment.as<Feature*>(); }

}  // namespace statsreduce
