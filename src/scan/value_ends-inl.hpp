#if defined(STATSREDUCE_VALUE_ENDS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STATSREDUCE_VALUE_ENDS_INL
#undef STATSREDUCE_VALUE_ENDS_INL
#else
#define STATSREDUCE_VALUE_ENDS_INL
#endif

#include "scan/automaton.hpp"
#include "scan/wide-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace statsreduce::HWY_NAMESPACE {

/// For each delimiter, a bitmap of the bytes in a stretch of text that end a value. The next value starts where this
/// one ends, so the search is the chain that all else waits for; on a bitmap it takes half as long as on the bytes.
/// A '<' ends an attribute too: it is an error, found when no transition matches.
class ValueEnds {
 public:
  static constexpr std::size_t kStretch = 8192;

  /// Maps the stretch that starts at `at`, or just before. It ends at `size` at the latest.
  HWY_NOINLINE void map_from(const std::uint8_t* text, std::size_t size, std::size_t at, bool apostrophes) {
    const std::size_t from = at / 64 * 64;
    const std::size_t end = std::clamp(size, from, from + kStretch);
    const std::size_t last = (end - from) / 64;
    HWY_UNROLL(4)
    for (std::size_t word = 0; word <= last; ++word) {
      const std::uint8_t* const bytes = text + from + 64 * word;
      const std::uint64_t tags = find_bytes(bytes, kDelimiters[0]);
      const std::uint64_t quotes = find_bytes(bytes, kDelimiters[1]);
      words_[word] = tags;
      words_[kWords + word] = tags | quotes;
    }
    for (std::size_t word = 0; apostrophes && word <= last; ++word)
      words_[2 * kWords + word] = words_[word] | find_bytes(text + from + 64 * word, kDelimiters[2]);
    for (std::size_t map = 0; map < (apostrophes ? 3U : 2U); ++map) {
      words_[map * kWords + last] &= (std::uint64_t{1} << end % 64) - 1;
      std::fill_n(&words_[map * kWords + last + 1], 4, 0);
      starts_[map] = reinterpret_cast<std::uintptr_t>(&words_[map * kWords]) - from / 8;
    }
    end_ = end;
    apostrophes_ = apostrophes;
  }

  /// Searches may start up to a transition's width past here.
  [[nodiscard]] std::size_t end() const { return end_; }

  [[nodiscard]] bool has_apostrophes() const { return apostrophes_; }

  /// Moves `at` to the end of its value. False if that is not in the stretch.
  [[nodiscard]] HWY_INLINE bool find(const std::uint8_t* text, std::size_t& at, std::size_t delimiter) const {
    std::uint64_t ends = word_at(bytes_at(starts_[delimiter] + at / 8)) >> at % 8;
    if (HWY_UNLIKELY(ends == 0)) {
      // One compare on the bitmap covers most long values, where a loop would be mispredicted at its end.
      const hn::CappedTag<std::uint8_t, 32> d;
      std::uint64_t bytes = 0;
      for (at = at / 8 * 8 + 64;; at += 8 * hn::Lanes(d)) {
        if (at >= end_) return false;
        HWY_UNROLL(4)
        for (std::size_t line = 0; line < 8 * hn::Lanes(d); line += 64) fetch_ahead(text + at + line - 64);
        bytes = bits_of(d, hn::Ne(hn::LoadU(d, bytes_at(starts_[delimiter] + at / 8)), hn::Zero(d)));
        if (bytes != 0) break;
      }
      at += 8 * static_cast<std::size_t>(std::countr_zero(bytes));
      ends = *bytes_at(starts_[delimiter] + at / 8);
    }
    at += static_cast<std::size_t>(std::countr_zero(ends));
    return true;
  }

 private:
  static constexpr std::size_t kWords = kStretch / 64 + 5;  ///< For each bitmap.

  static HWY_INLINE const std::uint8_t* bytes_at(std::uintptr_t byte) {
    return reinterpret_cast<const std::uint8_t*>(byte);
  }

  std::size_t end_ = 0;
  bool apostrophes_ = false;
  std::array<std::uintptr_t, kDelimiters.size()> starts_{};       ///< The address that the bit of offset 0 would have.
  std::array<std::uint64_t, kDelimiters.size() * kWords> words_;  // `map_from` writes what is read
};

}  // namespace statsreduce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
