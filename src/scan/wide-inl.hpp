// What the wide loops share. Highway compiles it once for each instruction set, hence the unusual include guard.
#if defined(STATSREDUCE_WIDE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STATSREDUCE_WIDE_INL
#undef STATSREDUCE_WIDE_INL
#else
#define STATSREDUCE_WIDE_INL
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstring>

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

}  // namespace statsreduce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
