#pragma once

#include <algorithm>
#include <cstdint>

#include "base/lists.hpp"
#include "scan/tape.hpp"

// What sketching hangs on the scanner's paths, transitions and tape.

namespace statsreduce {

struct CondensingSteps;
struct Feature;
struct FieldCounter;
struct PathRepeats;

/// A bound on what a value or a tag adds to its unit's chance of being kept, where `kCertain` is a chance of 1. These
/// are the tape's scores, so the scanner sums them for each unit as it goes.
using Rate = Score;
constexpr Rate kCertain = kFullScore;

/// Rounds up.
constexpr Rate to_rate(double chance) {
  return chance > 0 ? static_cast<Rate>(std::min(chance, 1.0) * kCertain) + 1 : 0;
}

struct OnTransition {
  FieldCounter* counter;    ///< For the value before it. First, because the hot loop reads it.
  std::uint64_t seen_by;    ///< The node sampler's last watcher that has noted its names.
  std::uint32_t taken;      ///< Within the unit that is being weighed.
  std::uint8_t bucket;      ///< A copy of the counter's.
  std::uint64_t listed_in;  ///< The edition of the `RepeatFinder`'s list in which `watched_opens` lies.
  Slice watched_opens;
  const CondensingSteps* steps;  ///< Null until a unit that takes it is condensed.
};

inline OnTransition& attached(Transition& transition) { return transition.attachment.as<OnTransition>(); }
inline const OnTransition& attached(const Transition& transition) { return transition.attachment.as<OnTransition>(); }

/// Each is null until the path has one.
struct OnPath {
  Feature* feature;  ///< It counts the path's occurrences.
  PathRepeats* repeats;
  std::uint32_t time_field;  ///< Its number in the `TimeGapFinder`, from 1.
  std::uint32_t times;       ///< 0 or 1 if no element of the path can hold more times than that.
  std::uint32_t in_record, most_in_record;
};

inline OnPath& attached(Path& path) { return path.attachment.as<OnPath>(); }
inline Feature*& feature_of(Path& path) { return attached(path).feature; }

}  // namespace statsreduce
