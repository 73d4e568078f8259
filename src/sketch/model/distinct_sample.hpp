#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "base/word_table.hpp"
#include "sketch/model/features.hpp"
#include "xml/spelling_style.hpp"

// Each field keeps the values of least hash, with their counts. A value under the threshold has always been under it,
// so its count is exact, and merging gives what one pass would. With k values under a threshold θ between 0 and 1,
// there are about k/θ in all.

namespace statsreduce {

/// Up to this many bytes, a value is decoded before it is hashed. Decoding all prose would halve the scan's speed.
constexpr std::size_t kLongestDecodedValue = 256;
constexpr std::size_t kShortValueBytes = 16;

/// Of a value of at most `kShortValueBytes`, with zeros after it. A fixed length spares the hash its branches.
inline std::uint64_t short_value_hash(const std::array<std::uint64_t, 2>& words, std::uint64_t seed) {
  return XXH3_64bits_withSeed(words.data(), sizeof words, seed) | 1;
}

/// Never 0.
inline std::uint64_t value_hash(std::string_view value, std::uint64_t seed) {
  if (value.size() > kShortValueBytes) return hash_text(value, seed) | 1;
  std::array<std::uint64_t, 2> words{};
  value.copy(reinterpret_cast<char*>(words.data()), value.size());
  return short_value_hash(words, seed);
}

/// The values of least hash of one field, or of several together.
struct LeastHashes {
  struct Entry {
    std::uint64_t hash = 0;
    std::uint64_t count = 0;
    SpellingStyle style;  ///< If it was hashed as it is written.

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& hash& count& style;
    }
  };
  static constexpr std::uint64_t kNoThreshold = UINT64_MAX;

  std::vector<Entry> entries;              ///< After `settle`, by hash and each once.
  std::uint64_t threshold = kNoThreshold;  ///< The least hash that was discarded.
  std::uint64_t values = 0;                ///< All that the field had, kept or not.

  void merge(const LeastHashes& other);
  /// Keeps at most that many.
  void settle(std::size_t most);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& entries& threshold& values;
  }
};

/// Those of all fields. A keyed value is in its key's field, and in that of its path too.
class DistinctSample {
 public:
  /// One field while a pass adds to it. It lasts until the next `settle`.
  class Field {
   public:
    [[nodiscard]] std::uint64_t threshold() const { return hashes_.threshold; }
    void prefetch(std::uint64_t hash) const { recent_.prefetch(hash); }
    void count(std::uint64_t values) { hashes_.values += values; }

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& keyed_& hashes_;
    }

   private:
    friend class DistinctSample;

    bool keyed_ = false;
    LeastHashes hashes_;
    WordTable<std::uint64_t> recent_;  ///< Counts that are not yet in the entries.

    void settle(std::size_t most);
  };

  /// Null if there are too many fields.
  Field* field(FieldId id);
  /// `style_of` is called only for a new value.
  template <class StyleOf>
  void add(Field& field, std::uint64_t hash, std::uint64_t count, const StyleOf& style_of) {
    if (hash >= field.threshold()) return;
    const auto [recent, is_new] = field.recent_.add(hash);
    recent += count;
    if (is_new) [[unlikely]]
      note_new(field, hash, style_of());
  }

  void merge(DistinctSample&& other);
  /// Makes it what one pass would keep.
  void settle();
  void erase(FieldId id) { by_id_.erase(id.hash); }
  void erase_keyed();

  /// Of those fields together, if they have all `values` that are asked about and no others. They do not if a part of
  /// the sketch is of format 1, if there are too many fields, or if an included file stands in for another.
  [[nodiscard]] std::optional<LeastHashes> of(std::span<const FieldId> ids, std::uint64_t values) const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& by_id_& is_crowded_;
  }

 private:
  /// For fields without a key, and with one.
  template <class T>
  struct ByKind {
    T plain{}, keyed{};

    T& operator[](bool is_keyed) { return is_keyed ? keyed : plain; }
    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& plain& keyed;
    }
  };
  static constexpr std::size_t kMostOfOneField = 6144;  ///< They err by 1.3%.

  void note_new(Field& field, std::uint64_t hash, SpellingStyle style);
  void share_allowance(bool keyed);

  std::map<std::uint64_t, Field> by_id_;
  ByKind<bool> is_crowded_;
  // While a pass adds.
  ByKind<std::size_t> fields_, added_;
  ByKind<std::size_t> most_{kMostOfOneField, kMostOfOneField};
};

}  // namespace statsreduce
