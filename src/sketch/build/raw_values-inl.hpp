// What a value's bytes tell without decoding: its spelling, whether it is text, and its number. Each function may read
// 32 bytes from the value's start.
#if defined(STATSREDUCE_RAW_VALUES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STATSREDUCE_RAW_VALUES_INL
#undef STATSREDUCE_RAW_VALUES_INL
#else
#define STATSREDUCE_RAW_VALUES_INL
#endif

#include "base/text.hpp"
#include "scan/wide-inl.hpp"
#include "sketch/build/spelling_table.hpp"
#include "sketch/build/time_shape.hpp"
#include "xml/markup.hpp"

HWY_BEFORE_NAMESPACE();
namespace statsreduce::HWY_NAMESPACE {

/// By word and by the value's length: the bytes of that word that are the value's.
constexpr auto kWordMasks = [] {
  std::array<std::array<std::uint64_t, 33>, 4> masks{};
  for (std::size_t length = 0; length <= 32; ++length) {
    for (std::size_t byte = 0; byte < length; ++byte) masks[byte / 8][length] |= std::uint64_t{0xFF} << 8 * (byte % 8);
  }
  return masks;
}();

/// Word `index` of a value of at most 32 bytes, with zeros after its end.
HWY_INLINE std::uint64_t word_of(std::string_view value, std::size_t index) {
  return word_at(value.data() + 8 * index) & kWordMasks[index][value.size()];
}

HWY_INLINE Spelling short_spelling_of(std::string_view value) { return {word_of(value, 0), word_of(value, 1)}; }

/// For at most 32 bytes. Those past 16 are mixed in without a branch, and change nothing if they are not there.
HWY_INLINE Spelling long_spelling_of(std::string_view value) {
  constexpr std::uint64_t first = 0xc2b2ae3d27d4ebff;  // neither is UTF-8, so no factor is 0
  constexpr std::uint64_t second = 0x9e3779b97f4a7cff;
  const __uint128_t mixed = __uint128_t{word_of(value, 2) ^ first} * (word_of(value, 3) ^ second);
  constexpr __uint128_t unmixed = __uint128_t{first} * second;
  return {word_of(value, 0) + static_cast<std::uint64_t>(mixed) - static_cast<std::uint64_t>(unmixed),
          word_of(value, 1) + static_cast<std::uint64_t>(mixed >> 64) - static_cast<std::uint64_t>(unmixed >> 64)};
}

HWY_INLINE Spelling spelling_of(std::string_view value) {
  if (value.size() <= 32) return long_spelling_of(value);
  return {word_at(value.data()), XXH3_64bits(value.data(), value.size())};
}

constexpr bool starts_text(char c) { return std::string_view("0123456789+-.,nN&<\"' \t\r\n").find(c) == kNowhere; }

/// By a value's first byte and by its second: bits that they share just if no blank, number, date or missing value
/// starts so, however it is spelt.
constexpr auto kTextStarts = [] {
  constexpr std::uint8_t any = 1, after_space = 2, after_ampersand = 4, after_n = 8;
  std::array<std::array<std::uint8_t, 256>, 2> bits{};
  for (std::size_t byte = 0; byte < 256; ++byte) {
    const auto c = static_cast<char>(byte);
    if (starts_text(c)) {
      bits[0][byte] = any;
      bits[1][byte] = after_space;
    }
    if (is_space(c)) bits[0][byte] = after_space;
    if (c == '&') bits[0][byte] = after_ampersand;
    if (c == 'n' || c == 'N') bits[0][byte] = after_n;
    bits[1][byte] |= c != '#' ? any | after_ampersand : any;
    if (c >= 'b' && c <= 'z' && c != 'u') bits[1][byte] |= after_n;
  }
  return bits;
}();

HWY_INLINE bool starts_as_text(const char* value) {
  return (kTextStarts[0][static_cast<unsigned char>(value[0])] &
          kTextStarts[1][static_cast<unsigned char>(value[1])]) != 0;
}

/// By length and by the place of the point: a shuffle that drops the point and aligns the digits on the right.
alignas(16) constexpr auto kDigitShuffles = [] {
  std::array<std::array<std::array<std::uint8_t, 16>, 17>, 17> shuffles{};
  for (std::size_t length = 0; length <= 16; ++length) {
    for (std::size_t point = 0; point <= length; ++point) {
      shuffles[length][point].fill(0x80);
      for (std::size_t from = length, to = 16; from-- > 0;) {
        if (from != point) shuffles[length][point][--to] = static_cast<std::uint8_t>(from);
      }
    }
  }
  return shuffles;
}();

/// By the number of bytes from the point on.
constexpr std::array kDivisors{1e0, 1e0, 1e1,  1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                               1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

HWY_INLINE std::uint64_t value_of_eight_digits(std::uint64_t pairs) {
  return (((pairs * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF) * (1 + (10000ULL << 32))) >> 32;
}

/// One bit for each of 15 bytes that is no digit, and all bits after them.
HWY_INLINE std::uint64_t non_digits(const char* value) {
  const hn::Full128<std::int8_t> d;
  const auto shifted = hn::Add(hn::LoadU(d, reinterpret_cast<const std::int8_t*>(value)), hn::Set(d, 128 - '0'));
  return bits_of(d, hn::Gt(shifted, hn::Set(d, -128 + 9))) | ~std::uint64_t{0x7FFF};
}

constexpr std::size_t kNoPoint = SIZE_MAX;

/// The place of the point, or the length if there is none; `kNoPoint` unless the value is only digits, at most 15, and
/// one point. It may lack digits.
HWY_INLINE std::size_t point_of_plain_number(std::string_view value) {
  // The value's delimiter is no digit, so each search ends at its end at the latest.
  const std::uint64_t others = non_digits(value.data());
  const auto point = static_cast<std::size_t>(std::countr_zero(others));
  if (point == value.size()) return point;
  if (HWY_UNLIKELY(static_cast<std::size_t>(std::countr_zero(others & (others - 1))) != value.size())) return kNoPoint;
  return HWY_LIKELY(value[point] == '.') ? point : kNoPoint;
}

/// Without a branch on the number of digits. Both parts of the division are exact, so the result is rounded as
/// `from_chars` rounds it.
HWY_INLINE double value_of_plain_number(std::string_view value, std::size_t point) {
  const std::size_t length = value.size();
  const hn::Full128<std::uint8_t> d;
  const auto digits = hn::Sub(hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(value.data())), hn::Set(d, '0'));
  const hn::Full128<std::uint16_t> d16;
  const auto aligned =
      hn::BitCast(d16, hn::TableLookupBytesOr0(digits, hn::LoadU(d, kDigitShuffles[length][point].data())));
  alignas(16) std::array<std::uint16_t, 8> pairs{};
  hn::Store(hn::ShiftRight<8>(hn::Mul(aligned, hn::Set(d16, 1 + (10 << 8)))), d16, pairs.data());
  const std::uint64_t whole =
      value_of_eight_digits(word_at(pairs.data())) * 100000000 + value_of_eight_digits(word_at(&pairs[4]));
  return static_cast<double>(static_cast<std::int64_t>(whole)) / kDivisors[length - point];
}

/// Numbers that start with 1 to 9 are in the order of their digits before the point, and then of their text. The top
/// byte has that count and the first digit.
HWY_INLINE std::uint64_t digits_of(std::string_view value, std::size_t point) {
  return __builtin_bswap64(word_of(value, 0) - '0') | point << 60;
}

/// By that top byte: a number that is above all such.
constexpr auto kCeilings = [] {
  std::array<double, 256> ceilings{};
  double power = 1;
  for (std::size_t digits = 1; digits < 16; ++digits) {
    for (std::size_t first = 1; first <= 9; ++first)
      ceilings[16 * digits + first] = power * static_cast<double>(first + 1);
    power *= 10;
  }
  return ceilings;
}();

/// Whether a value is short, and as it would be decoded and trimmed.
HWY_INLINE bool is_plain(std::string_view raw) {
  if (raw.empty() || raw.size() > 32 || raw.front() == ' ' || raw.back() == ' ') return false;
  const hn::CappedTag<std::uint8_t, 32> d;
  std::uint64_t special = 0;
  for (std::size_t i = 0; i < 32; i += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(raw.data()) + i);
    const auto markup = hn::Or(hn::Eq(bytes, hn::Set(d, '&')), hn::Eq(bytes, hn::Set(d, '<')));
    special |= bits_of(d, hn::Or(markup, hn::Lt(bytes, hn::Set(d, ' ')))) << i;
  }
  return static_cast<std::size_t>(std::countr_zero(special)) >= raw.size();
}

alignas(16) constexpr std::array<std::uint8_t, 16> kSpaces{' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', 0, 0, '\r', 0, 0};

/// Whether a value is short, and all white space.
HWY_INLINE bool is_short_blank(std::string_view raw) {
  const hn::CappedTag<std::uint8_t, 32> d;
  std::uint64_t spaces = 0;
  for (std::size_t i = 0; i < 32; i += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(raw.data()) + i);
    // By its last four bits: the one white space that a byte could be.
    const auto candidates = hn::TableLookupBytes(hn::LoadDup128(d, kSpaces.data()), hn::And(bytes, hn::Set(d, 15)));
    spaces |= bits_of(d, hn::Eq(bytes, candidates)) << i;
  }
  return static_cast<std::size_t>(std::countr_one(spaces)) >= raw.size();
}

/// `value` has as many bytes as the time that the shape was made of.
HWY_INLINE bool has_shape(const char* value, const TimeShape& shape) {
  const hn::CappedTag<std::uint8_t, TimeShape::kLongest> d;
  auto wrong = hn::Zero(d);
  for (std::size_t i = 0; i < TimeShape::kLongest; i += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(value) + i);
    const auto above = hn::Sub(bytes, hn::Load(d, &shape.least[i]));
    wrong = hn::Or(wrong, hn::SaturatedSub(above, hn::Load(d, &shape.most_above[i])));
    wrong = hn::Or(wrong, hn::And(above, hn::Load(d, &shape.excluded_bits[i])));
  }
  const auto hour = __builtin_bswap16(static_cast<std::uint16_t>(word_at(value + TimeShape::kHourPlace)));
  return hn::AllTrue(d, hn::Eq(wrong, hn::Zero(d))) && hour <= shape.last_hour;
}

/// Whether a trimmed value is text, by its start: `Nile`, `&lt;p`, `3fa9` or `10/22/2001`.
HWY_INLINE bool is_surely_text(std::string_view value, bool in_cdata) {
  const auto digits = static_cast<std::size_t>(std::countr_zero(non_digits(value.data())));
  if (digits >= value.size()) return false;
  const char c = value[digits];
  if (in_cdata && (c == '<' || c == '&')) return true;
  return starts_as_text(&value[digits]) && c != ']' && !is_space(c) && (digits == 0 || (c | 0x20) != 'e');
}

}  // namespace statsreduce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
