// The scanner's wide loops, compiled for each instruction set and chosen at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scan/kernels.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <array>

#include "scan/kernels.hpp"
#include "scan/walk-inl.hpp"
#include "xml/limits.hpp"

HWY_BEFORE_NAMESPACE();
namespace statsreduce::HWY_NAMESPACE {

void walk_unobserved(Tokenizer& tokenizer) {
  const auto no_score = [](const auto&... /*token*/) HWY_ATTR { return Score{0}; };
  Walk(tokenizer).run(no_score, no_score);
}

/// Row i holds byte i + 1 of each common reference, or 0 past its end. The column is the low half of byte 1 XOR
/// byte 2, which differs for all six. An empty column asks for a byte 1 and a byte 2 that cannot select it.
alignas(16) constexpr std::uint8_t kReferenceBytes[5][16] = {  // NOLINT(modernize-avoid-c-arrays): Highway loads it
    {1, 'a', 1, 'g', 'q', 1, 1, 1, 'l', 1, 1, '#', 'a', 1, 1, 1},
    {2, 'p', 1, 't', 'u', 1, 1, 1, 't', 1, 1, 'x', 'm', 1, 1, 1},
    {0, 'o', 0, ';', 'o', 0, 0, 0, ';', 0, 0, 'A', 'p', 0, 0, 0},
    {0, 's', 0, 0, 't', 0, 0, 0, 0, 0, 0, ';', ';', 0, 0, 0},
    {0, ';', 0, 0, ';', 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}};

/// Non-zero in the lanes of an `&` that is not followed by the rest of `&lt;`, `&gt;`, `&amp;`, `&quot;`, `&apos;` or
/// `&#xA;`.
HWY_INLINE hn::Vec<Wide> rare_references(const std::uint8_t* bytes) {
  const Wide d;
  const auto column = hn::And(hn::Xor(hn::LoadU(d, bytes + 1), hn::LoadU(d, bytes + 2)), hn::Set(d, 15));
  auto wrong = hn::Zero(d);
  HWY_UNROLL(5)
  for (std::size_t i = 0; i < 5; ++i) {
    const auto wanted = hn::TableLookupBytes(hn::LoadDup128(d, kReferenceBytes[i]), column);
    const auto difference = hn::Xor(hn::LoadU(d, bytes + 1 + i), wanted);
    wrong = hn::Or(wrong, i < 3 ? difference : hn::Min(difference, wanted));
  }
  return hn::IfThenElseZero(hn::Eq(hn::LoadU(d, bytes), hn::Set(d, '&')), wrong);
}

/// Rounds each byte down to its high half, and tab, line feed and carriage return to 255. That leaves at most 16 just
/// for the other control characters.
HWY_INLINE hn::Vec<Wide> rounded(hn::Vec<Wide> block) {
  const Wide d;
  alignas(16) static constexpr std::array<std::uint8_t, 16> low = {0, 1,  2,  3,  4,  5,  6,  7,
                                                                   8, 10, 11, 11, 12, 14, 14, 15};
  return hn::Sub(block, hn::TableLookupBytes(hn::LoadDup128(d, low.data()), hn::And(block, hn::Set(d, 15))));
}

HWY_INLINE std::uint64_t control_lanes(hn::Vec<Wide> rounded_block) {
  const Wide d;
  return bits_of(d, hn::Eq(hn::Min(rounded_block, hn::Set(d, 16)), rounded_block));
}

HWY_INLINE void append_offsets(std::uint64_t lanes, std::size_t at, std::size_t end,
                               std::vector<std::uint32_t>& offsets) {
  for (; lanes != 0; lanes &= lanes - 1) {
    const std::size_t offset = at + static_cast<std::size_t>(std::countr_zero(lanes));
    if (offset < end) offsets.push_back(static_cast<std::uint32_t>(offset));
  }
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

/// A stripe stays in the first cache. One with nothing unusual, which is nearly all, is read once, without a branch.
constexpr std::size_t kStripe = 1024;

/// Returns whether it has a suspect.
HWY_INLINE bool survey_stripe(const std::uint8_t* bytes, std::size_t size, std::uint64_t& line_feeds,
                              NonAscii& non_ascii) {
  const Wide d;
  const auto zero = hn::Zero(d);
  auto high_bits = zero;
  auto least = hn::Set(d, 0xFF);
  auto from_ampersand = least;
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < size; i += hn::Lanes(d)) {
    __builtin_prefetch(bytes + i + 4096);  // the hardware's own guess stops at each page
    const auto block = hn::LoadU(d, bytes + i);
    high_bits = hn::Or(high_bits, block);
    least = hn::Min(least, rounded(block));
    from_ampersand = hn::Min(from_ampersand, hn::Xor(block, hn::Set(d, '&')));
    line_feeds += hn::CountTrue(d, hn::Eq(block, hn::Set(d, '\n')));
  }
  if (non_ascii.is_open() || !hn::AllFalse(d, hn::TestBit(high_bits, hn::Set(d, 0x80)))) {
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < size; i += hn::Lanes(d)) non_ascii.add(hn::LoadU(d, bytes + i));
  }
  auto rare = zero;
  if (!hn::AllFalse(d, hn::Eq(from_ampersand, zero))) {
    HWY_UNROLL(2)
    for (std::size_t i = 0; i < size; i += hn::Lanes(d)) {
      fetch_ahead(bytes + i);
      rare = hn::Or(rare, rare_references(bytes + i));
    }
  }
  return control_lanes(least) != 0 || !hn::AllTrue(d, hn::Eq(rare, zero));
}

HWY_NOINLINE void append_suspects(const std::uint8_t* bytes, std::size_t at, std::size_t end,
                                  std::vector<std::uint32_t>& suspects) {
  const Wide d;
  for (; at < end; at += hn::Lanes(d)) {
    const std::uint64_t references = bits_of(d, hn::Ne(rare_references(bytes + at), hn::Zero(d)));
    append_offsets(references | control_lanes(rounded(hn::LoadU(d, bytes + at))), at, end, suspects);
  }
}

CharacterCensus survey(std::string_view text, std::size_t at, std::vector<std::uint32_t>& suspects, char* scratch) {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::uint64_t line_feeds = 0;
  NonAscii non_ascii(scratch);
  for (; at + kStripe <= text.size(); at += kStripe) {
    if (survey_stripe(bytes + at, kStripe, line_feeds, non_ascii)) append_suspects(bytes, at, at + kStripe, suspects);
  }
  // What follows the text must not count, so its last stripe is read from a copy that ends in blanks.
  std::array<std::uint8_t, kStripe + kScanPadding> last;
  std::fill_n(std::copy(bytes + at, bytes + text.size(), last.begin()), kScanPadding, ' ');
  if (survey_stripe(last.data(), text.size() - at, line_feeds, non_ascii))
    append_suspects(bytes, at, text.size(), suspects);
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

std::optional<std::size_t> plain_length(std::string_view raw) {
  const Wide d;
  const hn::Repartition<std::uint64_t, Wide> words;
  // By the columns of `kReferenceBytes`: the bytes of a reference after its `&`.
  alignas(16) static constexpr std::array<std::uint8_t, 16> tails = {0, 5, 0, 3, 5, 0, 0, 0, 3, 0, 0, 4, 4, 0, 0, 0};
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(raw.data());
  auto uncounted = hn::Zero(words);
  auto wrong = hn::Zero(d);
  const auto add_block = [&](const std::uint8_t* at, hn::Mask<Wide> within) HWY_ATTR {
    const auto block = hn::LoadU(d, at);
    const auto is = [&](std::uint8_t byte) HWY_ATTR { return hn::Eq(block, hn::Set(d, byte)); };
    const auto column = hn::And(hn::Xor(hn::LoadU(d, at + 1), hn::LoadU(d, at + 2)), hn::Set(d, 15));
    const auto tail = hn::IfThenElseZero(is('&'), hn::TableLookupBytes(hn::LoadDup128(d, tails.data()), column));
    const auto continues = hn::Eq(hn::And(block, hn::Set(d, 0xC0)), hn::Set(d, 0x80));
    uncounted =
        hn::Add(uncounted, hn::SumsOf8(hn::IfThenElseZero(within, hn::IfThenElse(continues, hn::Set(d, 1), tail))));
    const auto special = hn::VecFromMask(d, hn::Or(hn::Or(is('<'), is('\r')), is(0)));
    wrong = hn::Or(wrong, hn::IfThenElseZero(within, hn::Or(special, rare_references(at))));
  };
  std::size_t at = 0;
  for (; at + hn::Lanes(d) <= raw.size(); at += hn::Lanes(d)) add_block(bytes + at, hn::FirstN(d, hn::Lanes(d)));
  if (at < raw.size()) add_block(bytes + at, hn::FirstN(d, raw.size() - at));
  if (!hn::AllTrue(d, hn::Eq(wrong, hn::Zero(d)))) return std::nullopt;
  return raw.size() - hn::GetLane(hn::SumOfLanes(words, uncounted));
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
HWY_EXPORT(plain_length);

std::optional<std::size_t> length_of_plain_value(std::string_view raw) {
  return HWY_DYNAMIC_DISPATCH(plain_length)(raw);
}

std::uint64_t find_below(const std::int16_t* numbers, std::int16_t limit) {
  return HWY_DYNAMIC_DISPATCH(below)(numbers, limit);
}

void find_tag_marks(std::string_view text, std::vector<std::uint32_t>& marks) {
  HWY_DYNAMIC_DISPATCH(tag_marks)(text, marks);
}

void ValueObserver::walk(Tokenizer& tokenizer) { HWY_DYNAMIC_DISPATCH(walk_unobserved)(tokenizer); }

CharacterCensus survey_characters(std::string_view text, std::size_t from, std::vector<std::uint32_t>& suspects,
                                  std::string& scratch) {
  scratch.resize(std::max(scratch.size(), text.size() - from + kScanPadding));
  return HWY_DYNAMIC_DISPATCH(survey)(text, from, suspects, scratch.data());
}

}  // namespace statsreduce
#endif
