#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "outline/field_stats.hpp"

namespace statsreduce {

/// Exact facts about values that stand in one record together, for two kinds of measure that the ranges of whole
/// fields bound too loosely. Paths are known by their hashes, as features know them.
struct WithinRecords {
  /// `seconds(end) - seconds(start)` is far less than the years that either field spans.
  struct TimeGaps {
    static constexpr std::size_t kMostFields = 64;

    bool is_known = true;
    std::set<std::uint64_t> fields;  ///< That have times.
    /// For two of those: the most seconds, rounded up, by which a time of the first is later than one of the second.
    /// Records with only one time are left out.
    std::map<std::pair<std::uint64_t, std::uint64_t>, double> most;

    void merge(const TimeGaps& other);

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& is_known& fields& most;
    }
  };

  /// What stands next after a `<key>` of one text. In a plist, one path holds the sizes, years and ratings of all keys.
  struct AfterKey {
    NumberRange numbers;
    bool has_others = false;        ///< Something there is neither a number nor missing.
    bool repeats = false;           ///< The key occurs twice in some parent.
    std::set<std::uint64_t> paths;  ///< Of those elements. Past two, only the least two.
    std::uint64_t last_parent = 0;  ///< Only for the pass.

    void add_path(std::uint64_t path);

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& numbers& has_others& repeats& paths;
    }
  };

  /// The keys of one parent's path.
  struct Keys {
    static constexpr std::size_t kMost = 512;

    bool is_known = true;
    std::map<std::string, AfterKey, std::less<>> by_text;

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& is_known& by_text;
    }
  };
  static constexpr std::size_t kMostParents = 64;
  static constexpr std::string_view kKeyName = "key";

  TimeGaps time_gaps;
  bool knows_keys = true;
  std::map<std::uint64_t, Keys> keys;  ///< By their parent.

  /// For format 1, and with `--drop`: these facts tell of values.
  static WithinRecords unknown() { return {.time_gaps = {.is_known = false}, .knows_keys = false}; }

  /// Forgets what passes a limit, so that the order of merges does not matter.
  void merge(const WithinRecords& other);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& time_gaps& knows_keys& keys;
  }
};

}  // namespace statsreduce
