// The scanner's hot loop. Highway compiles it once for each instruction set, hence the unusual include guard.
#if defined(STATSREDUCE_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STATSREDUCE_WALK_INL
#undef STATSREDUCE_WALK_INL
#else
#define STATSREDUCE_WALK_INL
#endif

#include <hwy/highway.h>

#include <bit>

#include "scan/tokenizer.hpp"

HWY_BEFORE_NAMESPACE();
namespace statsreduce::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::CappedTag<std::uint8_t, 64>;
/// Most values are short, and a narrower compare gives its answer sooner.
using Narrow = hn::CappedTag<std::uint8_t, 32>;

/// A mapped file's next batch comes from memory while this one is walked.
constexpr std::size_t kFetchAhead = 64 << 10;

template <class D>
HWY_INLINE std::uint64_t bits_of(D d, hn::Mask<D> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

/// The bytes that can end a value. A '<' in an attribute is an error, found when no step matches.
template <class D>
HWY_INLINE std::uint64_t value_ends(D d, const std::uint8_t* bytes, std::uint8_t delimiter) {
  const auto block = hn::LoadU(d, bytes);
  return bits_of(d, hn::Or(hn::Eq(block, hn::Set(d, delimiter)), hn::Eq(block, hn::Set(d, '<'))));
}

HWY_INLINE std::size_t find_value_end(const std::uint8_t* text, std::size_t at, std::size_t size,
                                      std::uint8_t delimiter) {
  std::uint64_t ends = value_ends(Narrow(), text + at, delimiter);
  if (HWY_UNLIKELY(ends == 0)) {
    for (at += hn::Lanes(Narrow()); at < size; at += hn::Lanes(Wide())) {
      if ((ends = value_ends(Wide(), text + at, delimiter)) != 0) break;
    }
  }
  return at + static_cast<std::size_t>(std::countr_zero(ends));
}

HWY_INLINE bool matches(const Step& step, const std::uint8_t* text) {
  const Wide d;
  std::uint64_t equal = 0;
  for (std::size_t i = 0; i < Step::kWidth; i += hn::Lanes(d)) {
    equal |= bits_of(d, hn::Eq(hn::LoadU(d, text + i), hn::Load(d, step.markup.data() + i))) << i;
  }
  return (~equal & step.mask) == 0;
}

/// For each value: one compare to find its end, and one to confirm the markup after it. Only the first is on the
/// chain that the next value waits for, so `observe(token, text)`, which gives the token's rate, runs in its shadow.
template <class Observe>
HWY_INLINE void walk_tokens(Tokenizer& tokenizer, Observe observe) {
  const char* const text = tokenizer.text.data();
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text);
  const std::size_t size = tokenizer.text.size();
  std::size_t at = tokenizer.at;
  State* state = tokenizer.state;
  Token* token = tokenizer.tape.data() + tokenizer.count;
  for (const Token* const full = tokenizer.tape.data() + tokenizer.tape.size(); token != full; ++token) {
    std::size_t end = find_value_end(bytes, at, size, state->delimiter);
    if (HWY_UNLIKELY(end >= size)) break;
    Step* step = state->first;
    while (step != nullptr && !matches(*step, bytes + end)) step = step->sibling;
    if (HWY_UNLIKELY(step == nullptr || end + step->length > size)) {
      auto moved_end = static_cast<std::uint32_t>(end);
      if ((step = tokenizer.resolve(*state, moved_end)) == nullptr) break;
      end = moved_end;
    }
    __builtin_prefetch(bytes + end + kFetchAhead, 0, 2);
    ++step->hits;
    token->step = step;
    token->nesting = step->nesting;
    token->begin = static_cast<std::uint32_t>(at);
    token->end = static_cast<std::uint32_t>(end);
    token->rate = observe(*token, text);
    at = end + step->length;
    state = step->next;
  }
  tokenizer.at = static_cast<std::uint32_t>(at);
  tokenizer.state = state;
  tokenizer.count = static_cast<std::size_t>(token - tokenizer.tape.data());
}

}  // namespace statsreduce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
