#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "sketch/model/distinct_sample.hpp"

namespace statsreduce {

/// Offers the values of one field to the sample of distinct values. Nearly all cost a hash and a compare.
class DistinctCounter {
 public:
  /// What the counters of one pass share. Hashes that are under their threshold wait here. That spares the scanner's
  /// loop a branch that it could not predict, and lets their look-ups overlap.
  class Shared {
   public:
    Shared(DistinctSample& sample, std::uint64_t seed) : sample_(sample), seed_(seed) {}

    /// Before any counter ends.
    void add_waiting();

   private:
    friend class DistinctCounter;
    struct Waiting {
      std::uint64_t hash;
      DistinctCounter* counter;
    };

    std::size_t count_ = 0;
    std::array<Waiting, 256> waiting_{};
    DistinctSample& sample_;
    std::uint64_t seed_;
    std::string scratch_;
  };

  /// This one must be given no values.
  DistinctCounter() = default;
  /// `of_path` is `own` without its key.
  DistinctCounter(Shared& shared, FieldId own, FieldId of_path)
      : limit_(LeastHashes::kNoThreshold), seed_(shared.seed_), shared_(&shared), ids_{of_path, own} {}

  /// A decoded and trimmed value of at most `kShortValueBytes`, with zeros after it.
  [[gnu::always_inline]] void add_short(const std::array<std::uint64_t, 2>& words) {
    add_hash(short_value_hash(words, seed_));
  }
  /// Decoded and trimmed.
  void add_text(std::string_view text) { add_hash(value_hash(text, seed_)); }
  void add_text(std::string_view text, std::uint64_t times) {
    admit(value_hash(text, seed_), times, {}, Quoting::content);
  }
  /// As it is written, and not blank.
  void add_raw(std::string_view raw, Quoting quoting);
  /// Whether that hashes the value as it is written.
  static bool is_long(std::string_view raw) {
    return raw.size() > kLongestDecodedValue && trim(raw).size() > kLongestDecodedValue;
  }

  /// With the number of all values that it was given.
  void finish(std::uint64_t values);

 private:
  [[gnu::always_inline]] void add_hash(std::uint64_t hash) {
    Shared& shared = *shared_;
    const std::size_t place = shared.count_;
    shared.waiting_[place] = {hash, this};
    shared.count_ = place + (hash < limit_ ? 1 : 0);
    if (shared.count_ == shared.waiting_.size()) [[unlikely]]
      shared.add_waiting();
  }
  void admit(std::uint64_t hash, std::uint64_t times, std::string_view as_written, Quoting quoting);
  std::span<DistinctSample::Field* const> fields();

  std::uint64_t limit_ = 0;  ///< The higher threshold of its fields, as it was lately.
  std::uint64_t seed_ = 0;
  Shared* shared_ = nullptr;
  std::array<FieldId, 2> ids_{};
  std::array<DistinctSample::Field*, 2> fields_{};
  bool has_fields_ = false;  ///< A field is in the sample only once it has a value.
};

}  // namespace statsreduce
