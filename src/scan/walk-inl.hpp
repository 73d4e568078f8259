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
  static constexpr std::size_t kStretch = 4096;

  explicit ValueEnds(std::string_view text) : bytes_(reinterpret_cast<const std::uint8_t*>(text.data())), size_(text.size()) {}

  /// Maps the stretch that starts at `at`, or just before.
  HWY_NOINLINE void map_from(std::size_t at) {
    const std::size_t from = at / 64 * 64;
    const std::size_t end = std::min(from + kStretch, size_);
    const std::uint8_t* const bytes = bytes_ + from;
    const std::size_t words = (end - from + 63) / 64;
    for (std::size_t word = 0; word < words; ++word) {
      const std::uint64_t tags = find_bytes(bytes + 64 * word, kDelimiters[0]);
      const std::uint64_t quotes = find_bytes(bytes + 64 * word, kDelimiters[1]);
      const std::uint64_t apostrophes = find_bytes(bytes + 64 * word, kDelimiters[2]);
      words_[word] = tags;
      words_[kWords + word] = tags | quotes;
      words_[2 * kWords + word] = tags | apostrophes;
    }
    for (std::size_t map = 0; map < kDelimiters.size(); ++map) words_[map * kWords + words] = 0;
    first_byte_ = from / 8;
    end_ = end;
  }

  /// Searches may start up to here.
  [[nodiscard]] std::size_t end() const { return end_; }

  /// At or past the text's size if the value does not end.
  [[nodiscard]] HWY_INLINE std::size_t find(std::size_t at, std::size_t delimiter) const {
    const std::uint64_t ends = bits_from(at, delimiter);
    return HWY_LIKELY(ends != 0) ? at + static_cast<std::size_t>(std::countr_zero(ends)) : find_far(at, delimiter);
  }

 private:
  static constexpr std::size_t kWords = 128;  ///< For each bitmap.

  /// At least 57 of them.
  [[nodiscard]] HWY_INLINE std::uint64_t bits_from(std::size_t at, std::size_t delimiter) const {
    return word_at(reinterpret_cast<const char*>(&words_[delimiter * kWords]) + (at / 8 - first_byte_)) >> at % 8;
  }

  [[nodiscard]] HWY_INLINE std::size_t find_far(std::size_t at, std::size_t delimiter) const {
    for (at = at / 8 * 8 + 64; at < end_; at += 64) {
      fetch_ahead(bytes_ + at - 64);
      if (const std::uint64_t ends = bits_from(at, delimiter); ends != 0)
        return at + static_cast<std::size_t>(std::countr_zero(ends));
    }
    return find_unmapped(kDelimiters[delimiter]);
  }

  [[nodiscard]] HWY_NOINLINE std::size_t find_unmapped(std::uint8_t delimiter) const {
    for (std::size_t at = end_; at < size_; at += 64) {
      fetch_ahead(bytes_ + at);
      if (const std::uint64_t ends = find_bytes(bytes_ + at, '<') | find_bytes(bytes_ + at, delimiter); ends != 0)
        return at + static_cast<std::size_t>(std::countr_zero(ends));
    }
    return size_;
  }

  const std::uint8_t* bytes_;
  std::size_t size_;
  std::size_t first_byte_ = 0;
  std::size_t end_ = 0;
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

HWY_INLINE Step* first_match(Step* step, const std::uint8_t* text) {
  while (HWY_UNLIKELY(!matches(*step, text))) step = step->sibling;
  return step;
}

/// All that the hot loop leaves out: a step that was not predicted, and the end of a stretch or of the text.
/// `token` comes with the loop's guess, and leaves with the step and the end of its value, or false if there is none.
HWY_NOINLINE inline bool recover(Tokenizer& tokenizer, ValueEnds& ends, Step& previous, Token& token) {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(tokenizer.text.data());
  const auto fits = [&] { return std::size_t{token.end} + token.step->length <= tokenizer.text.size(); };
  if (!fits()) {
    if (token.end >= tokenizer.text.size()) return false;
    State& from = *previous.next;
    if (tokenizer.is_outside(from) && !tokenizer.may_open_root) return false;
    const std::uint32_t guessed_end = token.end;
    if (!from.in_tag() && !tokenizer.skip_opaque(token.end)) return false;
    if (from.first != nullptr && (std::exchange(previous.then, from.first) != from.first || token.end != guessed_end))
      token.step = first_match(from.first, bytes + token.end);
    if (!fits() && (token.step = tokenizer.resolve(from, token.end)) == nullptr) return false;
  }
  if (const std::size_t next = token.end + token.step->length; next > ends.end()) {
    ends.map_from(next);
    tokenizer.make_room(ValueEnds::kStretch / 2);
  }
  return true;
}

/// For each value: a look at a bitmap to find its end, and one compare to confirm the markup after it.
/// `observe(token, step, value)` gives the value's rate.
template <class Observe>
HWY_INLINE void walk_tokens(Tokenizer& tokenizer, Observe observe) {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(tokenizer.text.data());
  std::size_t at = tokenizer.at;
  if (at >= tokenizer.text.size()) return;
  ValueEnds ends(tokenizer.text);
  ends.map_from(at);
  tokenizer.make_room(ValueEnds::kStretch / 2);
  Step* previous = &tokenizer.entry();
  Token* token = tokenizer.tape.data() + tokenizer.count;
  std::int16_t* lowest = tokenizer.lowest.data() + tokenizer.count;
  TapeSum sum = tokenizer.sum;
  for (;; ++token) {
    std::size_t end = ends.find(at, previous->next_delimiter);
    Step* step = first_match(previous->then, bytes + end);
    if (HWY_UNLIKELY(end + step->length > ends.end())) {
      tokenizer.count = static_cast<std::size_t>(token - tokenizer.tape.data());
      Token guess{step, 0, static_cast<std::uint32_t>(end), {}};
      if (!recover(tokenizer, ends, *previous, guess)) break;
      step = guess.step, end = guess.end;
      token = tokenizer.tape.data() + tokenizer.count;
      lowest = tokenizer.lowest.data() + tokenizer.count;
    }
    const std::size_t begin = std::exchange(at, end + step->length);
    previous = step;
    fetch_ahead(bytes + end);
    ++step->hits;
    *lowest++ = step->lowest;
    token->step = step;
    token->begin = static_cast<std::uint32_t>(begin);
    token->end = static_cast<std::uint32_t>(end);
    sum += step->sum;
    sum += {0, observe(*token, *step, std::string_view(reinterpret_cast<const char*>(bytes) + begin, end - begin))};
    token->sum = sum;
  }
  tokenizer.at = static_cast<std::uint32_t>(at);
  tokenizer.state = previous->next;
  tokenizer.sum = sum;
}

}  // namespace statsreduce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
