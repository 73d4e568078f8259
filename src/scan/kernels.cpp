// The scanner's wide loops, compiled for each instruction set and chosen at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scan/kernels.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <array>

#include "scan/kernels.hpp"
#include "scan/limits.hpp"
#include "scan/walk-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace statsreduce::HWY_NAMESPACE {

void walk_unobserved(Tokenizer& tokenizer) {
  Walk walk(tokenizer);
  const auto take_all = [&](Cursor& stored) HWY_ATTR {
    Cursor cursor = stored;
    while (walk.take_predicted(cursor)) Walk::complete(cursor, 0);
    stored = cursor;
  };
  walk.run(take_all, [](Cursor& cursor) HWY_ATTR { Walk::complete(cursor, 0); });
}

/// Row i holds byte i + 1 of each common reference, or 0 past its end. The column is the low half of byte 1 XOR
/// byte 2, which differs for all six. An empty column asks for a byte 1 and a byte 2 that cannot select it.
alignas(16) constexpr std::uint8_t kReferenceBytes[5][16] = {  // NOLINT(modernize-avoid-c-arrays): Highway loads it
    {1, 'a', 1, 'g', 'q', 1, 1, 1, 'l', 1, 1, '#', 'a', 1, 1, 1},
    {2, 'p', 1, 't', 'u', 1, 1, 1, 't', 1, 1, 'x', 'm', 1, 1, 1},
    {0, 'o', 0, ';', 'o', 0, 0, 0, ';', 0, 0, 'A', 'p', 0, 0, 0},
    {0, 's', 0, 0, 't', 0, 0, 0, 0, 0, 0, ';', ';', 0, 0, 0},
    {0, ';', 0, 0, ';', 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}};

/// The lanes that are not followed by the rest of `&lt;`, `&gt;`, `&amp;`, `&quot;`, `&apos;` or `&#xA;`.
HWY_INLINE hn::Mask<Wide> no_common_reference(const std::uint8_t* bytes) {
  const Wide d;
  const auto column = hn::And(hn::Xor(hn::LoadU(d, bytes + 1), hn::LoadU(d, bytes + 2)), hn::Set(d, 15));
  auto wrong = hn::Zero(d);
  HWY_UNROLL(5)
  for (std::size_t i = 0; i < 5; ++i) {
    const auto wanted = hn::TableLookupBytes(hn::LoadDup128(d, kReferenceBytes[i]), column);
    const auto difference = hn::Xor(hn::LoadU(d, bytes + 1 + i), wanted);
    wrong = hn::Or(wrong, i < 3 ? difference : hn::Min(difference, wanted));
  }
  return hn::Ne(wrong, hn::Zero(d));
}

/// Non-zero in the lanes of control characters other than tab, line feed and carriage return.
HWY_INLINE hn::Vec<Wide> control_lanes(hn::Vec<Wide> block) {
  const Wide d;
  alignas(16) static constexpr std::array<std::uint8_t, 16> allowed = {1, 0,    0,    0, 0, 0,    0, 0,
                                                                       0, '\t', '\n', 0, 0, '\r', 0, 0};
  const auto difference =
      hn::Xor(block, hn::TableLookupBytes(hn::LoadDup128(d, allowed.data()), hn::And(block, hn::Set(d, 15))));
  return hn::Min(difference, hn::SaturatedSub(hn::Set(d, 0x20), block));
}

HWY_INLINE void append_offsets(std::uint64_t lanes, std::size_t at, std::size_t end,
                               std::vector<std::uint32_t>& offsets) {
  for (; lanes != 0; lanes &= lanes - 1) {
    const std::size_t offset = at + static_cast<std::size_t>(std::countr_zero(lanes));
    if (offset < end) offsets.push_back(static_cast<std::uint32_t>(offset));
  }
}

/// The lanes from `end` on are blanks.
HWY_INLINE hn::Vec<Wide> block_before(const std::uint8_t* bytes, std::size_t at, std::size_t end) {
  const Wide d;
  const auto block = hn::LoadU(d, bytes + at);
  if (HWY_LIKELY(at + hn::Lanes(d) <= end)) return block;
  return hn::IfThenElse(hn::FirstN(d, end - at), block, hn::Set(d, ' '));
}

/// Copies the blocks that are not all ASCII, and the block after any that ends in a character's middle. A validator
/// would guess wrong at every other block whether it can skip it; this has no branch.
class NonAscii {
 public:
  explicit NonAscii(char* out) : begin_(out), out_(out) {}

  HWY_INLINE void add(hn::Vec<Wide> block) {
    const Wide d;
    const std::uint64_t high = bits_of(d, hn::TestBit(block, hn::Set(d, 0x80)));
    hn::StoreU(block, d, reinterpret_cast<std::uint8_t*>(out_));
    out_ += hn::Lanes(d) * static_cast<std::size_t>((high | open_) != 0);
    open_ = high >> (hn::Lanes(d) - 1);
  }
  [[nodiscard]] bool is_open() const { return open_ != 0; }
  [[nodiscard]] std::string_view text() const { return {begin_, out_}; }

 private:
  char* begin_;
  char* out_;
  std::uint64_t open_ = 0;
};

CharacterCensus survey(std::string_view text, std::size_t from, std::vector<std::uint32_t>& suspects, char* scratch) {
  const Wide d;
  const std::size_t lanes = hn::Lanes(d);
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto zero = hn::Zero(d);
  const auto ampersand = hn::Set(d, '&');
  std::uint64_t line_feeds = 0;
  NonAscii non_ascii(scratch);
  // Stripes stay in the first cache. One with nothing unusual, which is nearly all, is read once, without a branch.
  constexpr std::size_t stripe = 1024;
  for (std::size_t at = from; at < text.size(); at += stripe) {
    const std::size_t end = std::min(at + stripe, text.size());
    auto high_bits = zero;
    auto controls = zero;
    auto from_ampersand = hn::Set(d, 0xFF);
    for (std::size_t i = at; i < end; i += lanes) {
      __builtin_prefetch(bytes + i + 4096);  // the hardware's own guess stops at each page
      const auto block = block_before(bytes, i, end);
      high_bits = hn::Or(high_bits, block);
      controls = hn::Or(controls, control_lanes(block));
      from_ampersand = hn::Min(from_ampersand, hn::Xor(block, ampersand));
      line_feeds += hn::CountTrue(d, hn::Eq(block, hn::Set(d, '\n')));
    }
    if (non_ascii.is_open() || !hn::AllFalse(d, hn::TestBit(high_bits, hn::Set(d, 0x80)))) {
      for (std::size_t i = at; i < end; i += lanes) non_ascii.add(block_before(bytes, i, end));
    }
    const bool any_control = !hn::AllTrue(d, hn::Eq(controls, zero));
    if (!any_control && hn::AllFalse(d, hn::Eq(from_ampersand, zero))) continue;
    for (std::size_t i = at; i < end; i += lanes) {
      fetch_ahead(bytes + i);
      const auto block = hn::LoadU(d, bytes + i);
      std::uint64_t found = bits_of(d, hn::And(hn::Eq(block, ampersand), no_common_reference(bytes + i)));
      if (HWY_UNLIKELY(any_control)) found |= bits_of(d, hn::Ne(control_lanes(block), zero));
      append_offsets(found, i, end, suspects);
    }
  }
  return {line_feeds, non_ascii.text()};
}

std::uint64_t below(const std::int16_t* numbers, std::int16_t limit) {
  const hn::CappedTag<std::int16_t, 64> d;
  std::uint64_t bits = 0;
  HWY_UNROLL(8)
  for (std::size_t i = 0; i < 64; i += hn::Lanes(d))
    bits |= bits_of(d, hn::Lt(hn::LoadU(d, numbers + i), hn::Set(d, limit))) << i;
  return bits;
}

void tag_marks(std::string_view text, std::vector<std::uint32_t>& marks) {
  const Wide d;
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::size_t at = 0; at < text.size(); at += hn::Lanes(d)) {
    const auto block = hn::LoadU(d, bytes + at);
    const auto empty_end =
        hn::And(hn::Eq(block, hn::Set(d, '/')), hn::Eq(hn::LoadU(d, bytes + at + 1), hn::Set(d, '>')));
    append_offsets(bits_of(d, hn::Or(hn::Eq(block, hn::Set(d, '<')), empty_end)), at, text.size(), marks);
  }
}

}  // namespace statsreduce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace statsreduce {

HWY_EXPORT(walk_unobserved);
HWY_EXPORT(survey);
HWY_EXPORT(tag_marks);
HWY_EXPORT(below);

std::uint64_t find_below(const std::int16_t* numbers, std::int16_t limit) { return HWY_DYNAMIC_DISPATCH(below)(numbers, limit); }

void find_tag_marks(std::string_view text, std::vector<std::uint32_t>& marks) {
  HWY_DYNAMIC_DISPATCH(tag_marks)(text, marks);
}

void ValueObserver::walk(Tokenizer& tokenizer) { HWY_DYNAMIC_DISPATCH(walk_unobserved)(tokenizer); }

CharacterCensus survey_characters(std::string_view text, std::size_t from, std::vector<std::uint32_t>& suspects, std::string& scratch) {
  scratch.resize(std::max(scratch.size(), text.size() - from + kScanPadding));
  return HWY_DYNAMIC_DISPATCH(survey)(text, from, suspects, scratch.data());
}

}  // namespace statsreduce
#endif
