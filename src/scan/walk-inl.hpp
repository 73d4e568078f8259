// The scanner's hot loop. Highway compiles it once for each instruction set, hence the unusual include guard.
#if defined(STATSREDUCE_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STATSREDUCE_WALK_INL
#undef STATSREDUCE_WALK_INL
#else
#define STATSREDUCE_WALK_INL
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstring>

#include "scan/tokenizer.hpp"

HWY_BEFORE_NAMESPACE();
namespace statsreduce::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::CappedTag<std::uint8_t, 64>;

/// A mapped file's next batch comes from memory while this one is walked.
constexpr std::size_t kFetchAhead = 64 << 10;

HWY_INLINE void fetch_ahead(const std::uint8_t* bytes) { __builtin_prefetch(bytes + kFetchAhead, 0, 2); }

static_assert(std::endian::native == std::endian::little, "bytes are read as little-endian words");

HWY_INLINE std::uint64_t word_at(const void* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

template <class D>
HWY_INLINE std::uint64_t bits_of(D d, hn::Mask<D> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

/// One bit for each of 64 bytes that is `wanted`.
HWY_INLINE std::uint64_t find_bytes(const std::uint8_t* bytes, std::uint8_t wanted) {
  const Wide d;
  std::uint64_t bits = 0;
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < 64; i += hn::Lanes(d))
    bits |= bits_of(d, hn::Eq(hn::LoadU(d, bytes + i), hn::Set(d, wanted))) << i;
  return bits;
}

/// For each delimiter, a bitmap of the bytes in a stretch of text that end a value. The next value starts where this
/// one ends, so the search is the chain that all else waits for; on a bitmap it takes half as long as on the bytes.
/// A '<' ends an attribute too: it is an error, found when no step matches.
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
      starts_[map] = 8 * map * kWords - from / 8;
    }
    end_ = end;
    apostrophes_ = apostrophes;
  }

  /// Searches may start up to a step's width past here.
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

  [[nodiscard]] HWY_INLINE const std::uint8_t* bytes_at(std::size_t byte) const {
    return reinterpret_cast<const std::uint8_t*>(words_.data()) + byte;
  }

  std::size_t end_ = 0;
  bool apostrophes_ = false;
  std::array<std::size_t, kDelimiters.size()> starts_{};  ///< Where the bit of offset 0 would be, in bytes modulo 2^64.
  std::array<std::uint64_t, kDelimiters.size() * kWords> words_;  // `map_from` writes what is read
};

HWY_INLINE bool matches(const Step& step, const std::uint8_t* text) {
  const Wide d;
  std::uint64_t different = 0;
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < Step::kWidth; i += hn::Lanes(d)) {
    different |= bits_of(d, hn::Ne(hn::LoadU(d, text + i), hn::Load(d, step.markup.data() + i))) << i;
  }
  return (different & step.mask) == 0;
}

/// Moves along a list to the step that matches. False if there is none.
HWY_INLINE bool find_match(Step*& step, const std::uint8_t* text) {
  while (HWY_UNLIKELY(!matches(*step, text))) {
    if ((step = step->sibling) == nullptr) return false;
  }
  return true;
}

/// The last token that was taken, in few enough words to stay in registers.
struct Cursor {
  Step* step;
  Token* next;  ///< Its place is just before.
  std::int16_t* lowest;
  std::size_t begin, end;
};

/// For each value: a look at a bitmap to find its end, and one compare to confirm the markup after it.
class Walk {
 public:
  explicit Walk(Tokenizer& tokenizer)
      : bytes_(reinterpret_cast<const std::uint8_t*>(tokenizer.text.data())), tokenizer_(tokenizer) {}

  /// `take_all(cursor)` takes tokens while they are predicted. `take_one(cursor)` completes one that was not.
  template <class TakeAll, class TakeOne>
  HWY_INLINE void run(TakeAll take_all, TakeOne take_one) {
    if (tokenizer_.at >= tokenizer_.text.size()) return;
    Cursor cursor{&tokenizer_.entry(), tokenizer_.first() + tokenizer_.count, nullptr, tokenizer_.at, tokenizer_.at};
    for (start_stretch(cursor);;) {
      take_all(cursor);
      if (!take_unpredicted(cursor)) break;
      take_one(cursor);
      if (cursor.end + cursor.step->length > ends_.end() || ends_.has_apostrophes() != tokenizer_.has_apostrophes())
        start_stretch(cursor);
    }
    tokenizer_.at = static_cast<std::uint32_t>(cursor.end + cursor.step->length);
    tokenizer_.state = cursor.step->next;
    tokenizer_.count = static_cast<std::size_t>(cursor.next - tokenizer_.first());
  }

  /// Takes the next token, if it is in the stretch and its step is listed. `complete` must follow.
  HWY_INLINE bool take_predicted(Cursor& cursor) {
    const std::uint8_t* const bytes = bytes_;
    const std::size_t begin = cursor.end + cursor.step->length;
    std::size_t end = begin;
    Step* step = cursor.step->then;
    if (HWY_UNLIKELY(!ends_.find(bytes, end, cursor.step->next_delimiter) || !find_match(step, bytes + end)))
      return false;
    fetch_ahead(bytes + end);
    take(cursor, *step, begin, end);
    return true;
  }

  /// `rate` is that of the token's value.
  static HWY_INLINE void complete(Cursor& cursor, Rate rate) {
    cursor.next[-1].sum = (TapeSum(0, rate) += cursor.step->sum) += cursor.next[-2].sum;
  }

  [[nodiscard]] HWY_INLINE std::string_view value(const Cursor& cursor) const {
    return {reinterpret_cast<const char*>(bytes_) + cursor.begin, cursor.end - cursor.begin};
  }

 private:
  static HWY_INLINE void take(Cursor& cursor, Step& step, std::size_t begin, std::size_t end) {
    ++step.hits;
    *cursor.lowest = step.lowest;
    cursor.next->step = &step;
    cursor.next->begin = static_cast<std::uint32_t>(begin);
    cursor.next->end = static_cast<std::uint32_t>(end);
    cursor = {&step, cursor.next + 1, cursor.lowest + 1, begin, end};
  }

  void start_stretch(Cursor& cursor) {
    // With a margin, the hot loop need not test that its step fits the text.
    const std::size_t margin = tokenizer_.ends_with_element ? 0 : std::min(Step::kWidth, tokenizer_.text.size());
    ends_.map_from(bytes_, tokenizer_.text.size() - margin, cursor.end + cursor.step->length,
                   tokenizer_.has_apostrophes());
    tokenizer_.count = static_cast<std::size_t>(cursor.next - tokenizer_.first());
    tokenizer_.make_room(ValueEnds::kStretch / 2);
    cursor.next = tokenizer_.first() + tokenizer_.count;
    cursor.lowest = tokenizer_.lowest.data() + tokenizer_.count;
  }

  /// At or past the text's size if the value does not end.
  [[nodiscard]] std::size_t find_end(std::size_t begin, std::size_t delimiter) const {
    std::size_t at = begin;
    if (ends_.find(bytes_, at, delimiter)) return at;
    const std::size_t size = tokenizer_.text.size();
    for (at = std::max(begin, ends_.end()); at < size; at = at / 64 * 64 + 64) {
      fetch_ahead(bytes_ + at);
      const std::uint64_t quotes = delimiter != 0 ? find_bytes(bytes_ + at, kDelimiters[delimiter]) : 0;
      if (const std::uint64_t ends = find_bytes(bytes_ + at, '<') | quotes; ends != 0)
        return at + static_cast<std::size_t>(std::countr_zero(ends));
    }
    return size;
  }

  /// Takes a token that leaves the stretch, holds CDATA or a comment, or has a step that is not listed.
  bool take_unpredicted(Cursor& cursor) {
    const std::size_t size = tokenizer_.text.size();
    State& from = *cursor.step->next;
    const std::size_t begin = cursor.end + cursor.step->length;
    if (begin >= size) return false;
    auto end = static_cast<std::uint32_t>(find_end(begin, from.delimiter));
    if (end >= size || (tokenizer_.is_outside(from) && !tokenizer_.may_open_root)) return false;
    Step* step = from.first != nullptr ? from.first : &Step::none;
    const std::uint32_t first_end = end;
    if (!from.in_tag() && !tokenizer_.skip_opaque(end)) return false;
    const bool tried = std::exchange(cursor.step->then, step) == step && end == first_end && end < ends_.end();
    const bool listed = !tried && find_match(step, bytes_ + end) && end + step->length <= size;
    if (!listed && (step = tokenizer_.resolve(from, end)) == nullptr) return false;
    take(cursor, *step, begin, end);
    return true;
  }

  const std::uint8_t* bytes_;

  ValueEnds ends_;
  Tokenizer& tokenizer_;
};

}  // namespace statsreduce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
