#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/hash.hpp"
#include "outline/dropped.hpp"
#include "outline/summary.hpp"
#include "outline/unit_reader.hpp"
#include "scan/automaton.hpp"
#include "sketch/build/attachments.hpp"
#include "sketch/build/distinct_counter.hpp"
#include "sketch/build/spelling_table.hpp"
#include "sketch/build/time_gap_finder.hpp"
#include "sketch/build/time_shape.hpp"
#include "sketch/model/features.hpp"
#include "xml/decode.hpp"

namespace statsreduce {

/// A decoded value of a field that has few or, once it has many, a month.
struct KnownValue {
  std::string text;
  ParsedValue parsed;
  Feature* feature = nullptr;
  Feature* month = nullptr;
  std::uint64_t count = 0;         ///< Beside the counts of its spellings.
  std::uint64_t written_long = 0;  ///< Those of `count` that the distinct values already have.
};

/// One field's running count. The hot loop works on its first members; `FieldCounters` has the slow paths.
struct alignas(64) FieldCounter {
  /// What the next value is likely to be, and so the one test that the hot loop makes.
  enum Expect : std::uint8_t { nothing, short_spelling, long_spelling, by_key, text, number, date, blank };

  Expect expect = nothing;
  bool few = true;
  bool dropped = false;  ///< Then every value is text, and has no feature.
  std::uint8_t bucket = 0;
  float numeric_rate = 0;  ///< A `Rate` for each unit of magnitude.
  SpellingTable table;
  std::uint32_t last_known = 0;  ///< The last value's place in `known`, from 1; 0 unless `long_spelling` found it.

  /// Of two numbers that were counted, as `digits_of` gives them.
  alignas(64) std::uint64_t least_digits = UINT64_MAX;
  std::uint64_t greatest_digits = 0;
  /// By the top byte of a number's digits: a bound on its rate, which like a slot's may be out of date.
  std::unique_ptr<std::array<Rate, 256>> digit_rates;
  DistinctCounter distinct;  ///< While the values are few, it gets them only from `known`.
  FieldStats stats;
  /// As `day_of` gives them. In any zone, a time on a day between these two is within the range in `stats`.
  std::uint64_t first_day = UINT64_MAX, last_day = 0;
  std::unique_ptr<TimeShapes> time_shapes;  ///< Of times that were counted. It is there once `table` has a month.
  WordedTimes worded_times;                 ///< That were counted, as texts, since the field has had many values.
  std::uint64_t longest_blank = 0;
  std::uint32_t latest_place = 0;  ///< Of an attribute, in its tag.
  Feature* numeric = nullptr;

  std::vector<KnownValue> known;
  TextMap<std::uint32_t> known_by_text;
  FieldId id;
  Path* path = nullptr;

  Quoting quoting = Quoting::content;

  // A counter that expects `by_key` counts nothing. It leads to the counter that the key before the value names.
  const FieldCounter* keys = nullptr;
  std::vector<FieldCounter*> named_by_known;  ///< By the `last_known` of `keys`.
  std::vector<FieldCounter*> named;           ///< By the slots of its own table, which holds the keys' spellings.
  std::map<const Path*, FieldCounter> by_key_attribute;

  TextMap<std::unique_ptr<FieldCounter>> keyed;
  std::unique_ptr<FieldCounter> other_keys;
  std::string last_key;  ///< Once there are too many keys: those that rank after this one can have no room.

  [[nodiscard]] FieldCounter* named_by_last_key() const {
    return keys->last_known < named_by_known.size() ? named_by_known[keys->last_known] : nullptr;
  }
  void remember(std::uint32_t key, FieldCounter* counter) {
    named_by_known.resize(std::max<std::size_t>(named_by_known.size(), key + 1));
    named_by_known[key] = counter;
  }

  /// Adds the weights of one value to its features, and lists those that had none.
  void weigh(const ParsedValue& parsed, const KnownValue* value, std::vector<Feature*>& weighted) const;
  [[nodiscard]] Rate rate(const ParsedValue& parsed, const KnownValue* value) const;
  /// With one that is decoded and trimmed.
  void widen_dates(std::string_view one);
  /// Widens the type by one that starts like a date, and remembers its shape.
  void check_date(std::string_view one);
  /// Makes a new counter ready.
  void start(Path& of_path, FieldId field, bool is_dropped, DistinctCounter::Shared& shared);
  void update_numeric_rate() { numeric_rate = static_cast<float>(numeric->rate() * kCertain * 1.001); }  // floats round
};

/// The first ten bytes of a date as one number, in their order.
inline std::uint64_t day_of(const char* date) {
  std::uint64_t month = 0;
  std::memcpy(&month, date, sizeof month);
  return (__builtin_bswap64(month) & ~std::uint64_t{0xFF}) | static_cast<std::uint8_t>(date[8] << 4 | (date[9] & 15));
}

inline void add_weight(Feature& feature, double weight, std::vector<Feature*>& weighted) {
  if (feature.weight == 0 && weight > 0) weighted.push_back(&feature);
  feature.weight += weight;
}

bool is_dropped(const DropRule& rule, const Path& field);

/// Counts the values of all fields, between two flushes of the automaton.
class FieldCounters {
 public:
  FieldCounters(Features& features, const DropRule& drop, DistinctCounter::Shared& distinct, TimeGapFinder& time_gaps)
      : features_(features), drop_(drop), distinct_(distinct), time_gaps_(time_gaps) {
    beside_children_.expect = FieldCounter::blank;
  }

  /// Each field is in one of this many buckets. A unit's rate is split among them, to tell which fields to weigh.
  static constexpr std::size_t kBuckets = 32;

  /// The counter for the value before a transition.
  FieldCounter& of(const Transition& transition);
  void count_path() { ++paths_; }

  /// The counter for a value whose transition has a key, and whose key's spelling is not yet in the table.
  FieldCounter& keyed_counter(const Transition& transition, std::string_view raw_key, Spelling spelling);

  struct Seen {
    ParsedValue parsed;
    KnownValue* value = nullptr;
  };

  /// For a value that the hot loop cannot place: decodes it, counts it `times` times, and remembers its spelling.
  Seen see(FieldCounter& counter, std::string_view raw, Spelling spelling, std::uint64_t times);

  /// A value of the counter's, decoded and trimmed. It is valid until the next call of any member.
  std::string_view text_of(const FieldCounter& counter, std::string_view raw);

  /// For what stands beside child elements, before a transition, and may be more than white space.
  void see_beside_children(Transition& transition, std::string_view raw);

  /// Hands each counter's facts to `node_of(path)`, and forgets the counters.
  void flush(const NodeOfPath& node_of);

  /// Whether keyed fields have piled up, so that a flush should prune them.
  [[nodiscard]] bool is_full() const { return keyed_counters_ > 8 * kMostKeyedFields; }

 private:
  FieldCounter& of(Path& field);
  KnownValue* know(FieldCounter& counter, std::string_view text, const ParsedValue& parsed);
  void give_up(FieldCounter& counter);
  FieldCounter& add_key(FieldCounter& unkeyed, const std::string& name);

  Features& features_;
  const DropRule& drop_;
  DistinctCounter::Shared& distinct_;
  TimeGapFinder& time_gaps_;
  std::unordered_map<Path*, FieldCounter> counters_;
  FieldCounter no_field_;
  FieldCounter beside_children_;     ///< It counts nothing, and serves a transition until text has stood before it.
  std::unordered_set<Path*> mixed_;  ///< The elements that have such text.
  std::size_t paths_ = 0;
  std::size_t keyed_counters_ = 0;
  std::string scratch_;
};

}  // namespace statsreduce
