// What is done with every value of the input, compiled for each instruction set and chosen at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sketch/value_loops.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <cmath>
#include <cstring>

#include "base/text.hpp"
#include "scan/markup.hpp"
#include "scan/walk-inl.hpp"
#include "sketch/value_loops.hpp"

HWY_BEFORE_NAMESPACE();
namespace statsreduce::HWY_NAMESPACE {
namespace {

/// What a quick test gives for a value that it cannot place.
constexpr Rate kUnplaced = UINT32_MAX;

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
    if (starts_text(c)) bits[0][byte] = any, bits[1][byte] = after_space;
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
  for (std::size_t digits = 1; digits < 16; ++digits, power *= 10) {
    for (std::size_t first = 1; first <= 9; ++first)
      ceilings[16 * digits + first] = power * static_cast<double>(first + 1);
  }
  return ceilings;
}();

// The quick tests. Each tells `use` what the value is, or gives `kUnplaced`. `raw` is the value as written, and `value`
// may lack the white space or the CDATA marks around it.

template <class Use>
HWY_INLINE Rate try_spelling(FieldCounter& counter, Spelling spelling, const Use& use) {
  SpellingTable::Slot* slot = counter.table.find(spelling);
  return HWY_LIKELY(slot != nullptr) ? use.known(counter, *slot) : kUnplaced;
}

/// A value is a date if it has a known month, and then a day.
HWY_INLINE Spelling month_spelling(const char* value) { return {word_at(value), 0}; }
HWY_INLINE bool has_day(const char* value) { return is_digit(value[8]) && is_digit(value[9]); }

template <class Use>
HWY_INLINE Rate try_digits(FieldCounter& counter, std::string_view value, std::string_view raw, const Use& use) {
  if (HWY_UNLIKELY(static_cast<unsigned char>(*value.data() - '1') >= 9)) return kUnplaced;
  const std::size_t point = point_of_plain_number(value);
  return HWY_LIKELY(point != kNoPoint) ? use.digits(counter, digits_of(value, point), raw) : kUnplaced;
}

template <class Use>
HWY_INLINE Rate try_number(FieldCounter& counter, std::string_view value, std::string_view raw, const Use& use) {
  const std::size_t sign = *value.data() == '-' ? 1 : 0;
  value = {value.data() + sign, value.size() - sign};
  const std::size_t point = point_of_plain_number(value);
  if (HWY_UNLIKELY(point == kNoPoint || point == 0)) return kUnplaced;
  const double magnitude = value_of_plain_number(value, point);
  return use.number(counter, sign != 0 ? 0 - magnitude : magnitude, raw);
}

/// Whether a trimmed value is text, by its start: `Nile`, `&lt;p`, `3fa9` or `10/22/2001`.
HWY_INLINE bool is_surely_text(std::string_view value, bool in_cdata) {
  const auto digits = static_cast<std::size_t>(std::countr_zero(non_digits(value.data())));
  if (digits >= value.size()) return false;
  const char c = value[digits];
  if (in_cdata && (c == '<' || c == '&')) return true;
  return starts_as_text(&value[digits]) && c != ']' && !is_space(c) && (digits == 0 || (c | 0x20) != 'e');
}

/// Tries all the quick tests for a field that has many values, and expects more of what it finds.
template <class Use>
HWY_INLINE Rate try_each(FieldCounters& counters, FieldCounter& counter, std::string_view raw, const Use& use) {
  std::string_view value = trim(raw);
  const bool in_cdata = value.starts_with("<![CDATA[") && value.ends_with("]]>");
  if (in_cdata) value = trim(value.substr(9, value.size() - 12));
  if (value.empty()) return kUnplaced;
  if (counter.stats.texts > 0 && is_surely_text(value, in_cdata)) {
    counter.expect = FieldCounter::text;
    return use.text(counter, raw);
  }
  if (auto* month = has_day(value.data()) ? counter.table.find(month_spelling(value.data())) : nullptr) {
    counter.expect = FieldCounter::date;
    if (!use.is_between_days(counter, value.data())) counters.see_date(counter, raw);
    return use.date(counter, *month, raw);
  }
  if (counter.numeric == nullptr) return kUnplaced;
  counter.expect = FieldCounter::number;
  const Rate rate = try_digits(counter, value, raw, use);
  return rate != kUnplaced ? rate : try_number(counter, value, raw, use);
}

/// Finds a token's counter, and tells `use` what its value is.
template <class Use>
HWY_NOINLINE Rate classify(FieldCounters& counters, const Token& token, std::string_view raw, const Use& use) {
  FieldCounter* counter = token.step->counter;
  if (counter->expect == FieldCounter::nothing) return 0;
  if (counter->expect == FieldCounter::by_key) {
    const Token& before = *(&token - 1);
    const std::string_view key(raw.data() - (token.begin - before.begin), before.end - before.begin);
    const Spelling spelling = spelling_of(key);
    const SpellingTable::Slot* slot = counter->table.find(spelling);
    FieldCounter* const named =
        slot != nullptr ? counter->named[slot->value] : &counters.keyed_counter(*token.step, key, spelling);
    if (const std::uint32_t known = counter->keys->last_known; Use::kTimes > 0 && known != 0)
      counter->remember(known, named);
    counter = named;
  }
  counter->last_known = 0;
  const Spelling spelling = counter->few ? spelling_of(raw) : Spelling{};
  if (counter->few && raw.size() > 16) counter->expect = FieldCounter::long_spelling;
  const Rate rate = counter->few ? try_spelling(*counter, spelling, use) : try_each(counters, *counter, raw, use);
  return rate != kUnplaced ? rate : use.seen(*counter, counters.see(*counter, raw, spelling, Use::kTimes));
}

HWY_INLINE void note_length(FieldCounter& counter, std::string_view raw) {
  if (HWY_UNLIKELY(raw.size() > counter.stats.longest)) counter.stats.longest = raw.size();
}

/// Spares the caller its test.
HWY_INLINE Rate placed(Rate rate) {
  if (rate == kUnplaced) __builtin_unreachable();
  return rate;
}

/// Counts a value, and gives a bound on its rate.
struct Count {
  static constexpr std::uint64_t kTimes = 1;

  static HWY_INLINE Rate known(FieldCounter& /*counter*/, SpellingTable::Slot& slot) {
    return ++slot.count, placed(slot.rate);
  }

  static HWY_INLINE Rate text(FieldCounter& counter, std::string_view raw) {
    ++counter.stats.texts;
    note_length(counter, raw);
    return 0;
  }

  /// A number that lies between two that were counted cannot change the range, so it needs no conversion.
  static HWY_INLINE Rate digits(FieldCounter& counter, std::uint64_t digits, std::string_view raw) {
    if (HWY_UNLIKELY(digits <= counter.least_digits))
      return counter.least_digits = digits, counter.greatest_digits = std::max(counter.greatest_digits, digits),
             kUnplaced;
    if (HWY_UNLIKELY(digits >= counter.greatest_digits)) return counter.greatest_digits = digits, kUnplaced;
    ++counter.stats.numbers.count;
    note_length(counter, raw);
    return placed((*counter.digit_rates)[digits >> 56]);
  }

  static HWY_INLINE Rate number(FieldCounter& counter, double number, std::string_view raw) {
    counter.stats.numbers.add(number);
    note_length(counter, raw);
    const float rate = static_cast<float>(std::abs(number)) * counter.numeric_rate;
    return placed(static_cast<Rate>(static_cast<std::int32_t>(rate < kCertain ? rate : kCertain)) + 1);
  }

  static HWY_INLINE bool is_between_days(const FieldCounter& counter, const char* date) {
    return day_of(date) > counter.first_day && day_of(date) < counter.last_day;
  }

  static HWY_INLINE Rate date(FieldCounter& counter, SpellingTable::Slot& month, std::string_view raw) {
    note_length(counter, raw);
    return known(counter, month);
  }

  static Rate seen(FieldCounter& counter, const FieldCounters::Seen& seen) {
    return counter.rate(seen.reading, seen.value);
  }
};

/// Adds a counted value's weights to its features, and renews the bound on its rate.
struct Weigh {
  static constexpr std::uint64_t kTimes = 0;
  std::vector<Feature*>& weighted;

  [[nodiscard]] HWY_INLINE Rate known(FieldCounter& counter, SpellingTable::Slot& slot) const {
    const KnownValue& value = counter.known[slot.value];
    counter.weigh(value.reading, &value, weighted);
    return slot.rate = counter.rate(value.reading, &value);
  }

  static HWY_INLINE Rate text(FieldCounter& /*counter*/, std::string_view /*raw*/) { return 0; }

  static HWY_INLINE Rate digits(FieldCounter& counter, std::uint64_t digits, std::string_view /*raw*/) {
    (*counter.digit_rates)[digits >> 56] = to_rate(kCeilings[digits >> 56] * counter.numeric->rate());
    return kUnplaced;
  }

  [[nodiscard]] HWY_INLINE Rate number(FieldCounter& counter, double number, std::string_view /*raw*/) const {
    add_weight(*counter.numeric, std::abs(number), weighted);
    counter.update_numeric_rate();
    return 0;
  }

  static HWY_INLINE bool is_between_days(const FieldCounter& /*counter*/, const char* /*date*/) { return true; }

  [[nodiscard]] HWY_INLINE Rate date(FieldCounter& counter, SpellingTable::Slot& month,
                                     std::string_view /*raw*/) const {
    return known(counter, month);
  }

  [[nodiscard]] Rate seen(FieldCounter& counter, const FieldCounters::Seen& seen) const {
    counter.weigh(seen.reading, seen.value, weighted);
    return 0;
  }
};

// The hot loop makes only the one test that the field's last values passed, and looks only at a spelling's home.

HWY_INLINE Rate count_short(FieldCounter& counter, std::string_view raw) {
  if (HWY_UNLIKELY(raw.size() > 16)) return kUnplaced;
  const Spelling spelling = short_spelling_of(raw);
  SpellingTable::Slot& slot = *counter.table.home(spelling);
  return HWY_LIKELY(slot.spelling == spelling) ? Count::known(counter, slot) : kUnplaced;
}

/// Out of line, or it would take the loop's registers.
HWY_NOINLINE Rate count_long(FieldCounter& counter, std::string_view raw) {
  if (HWY_UNLIKELY(raw.size() > 32)) return kUnplaced;
  const Spelling spelling = long_spelling_of(raw);
  SpellingTable::Slot& slot = *counter.table.home(spelling);
  if (HWY_UNLIKELY(slot.spelling != spelling)) return kUnplaced;
  counter.last_known = slot.value + 1;
  return Count::known(counter, slot);
}

HWY_INLINE Rate count_date(FieldCounter& counter, std::string_view raw) {
  const Spelling spelling = month_spelling(raw.data());
  SpellingTable::Slot& month = *counter.table.home(spelling);
  const bool found = month.spelling == spelling && has_day(raw.data()) && Count::is_between_days(counter, raw.data());
  return HWY_LIKELY(found) ? Count::date(counter, month, raw) : kUnplaced;
}

HWY_INLINE Rate count_expected(FieldCounter* counter, std::string_view raw) {
  for (;;) {
    const FieldCounter::Expect expect = counter->expect;
    if (expect == FieldCounter::short_spelling) return count_short(*counter, raw);
    if (expect == FieldCounter::number) return try_digits(*counter, raw, raw, Count());
    if (expect == FieldCounter::text)
      return HWY_LIKELY(starts_as_text(raw.data())) ? Count::text(*counter, raw) : kUnplaced;
    if (expect == FieldCounter::long_spelling) return count_long(*counter, raw);
    if (expect == FieldCounter::nothing) return 0;
    if (expect == FieldCounter::date) return count_date(*counter, raw);
    if (HWY_UNLIKELY((counter = counter->named_by_last_key()) == nullptr)) return kUnplaced;
  }
}

HWY_NOINLINE Rate count_unexpected(FieldCounters& counters, const Token& token, std::string_view raw) {
  FieldCounter& counter = *token.step->counter;
  const Rate rate = counter.expect == FieldCounter::number ? try_number(counter, raw, raw, Count()) : kUnplaced;
  return rate != kUnplaced ? rate : classify(counters, token, raw, Count());
}

HWY_NOINLINE void count_predicted(Walk& walk, Cursor& stored, FieldCounters& counters) {
  Cursor cursor = stored;
  while (HWY_LIKELY(walk.take_predicted(cursor))) {
    Rate rate = count_expected(cursor.step->counter, walk.value(cursor));
    if (HWY_UNLIKELY(rate == kUnplaced)) {
      cursor.begin = cursor.next[-1].begin;
      rate = count_unexpected(counters, cursor.next[-1], walk.value(cursor));
    }
    Walk::complete(cursor, rate);
  }
  stored.step = cursor.step, stored.next = cursor.next, stored.lowest = cursor.lowest, stored.end = cursor.end;
}

}  // namespace

void count_loop(Tokenizer& tokenizer, FieldCounters& counters) {
  Walk walk(tokenizer);
  walk.run([&](Cursor& cursor) HWY_ATTR { count_predicted(walk, cursor, counters); },
           [&](Cursor& cursor)
               HWY_ATTR { Walk::complete(cursor, classify(counters, cursor.next[-1], walk.value(cursor), Count())); });
}

void weigh_loop(std::span<const Token> tokens, std::uint32_t lanes, const char* text, FieldCounters& counters,
                std::vector<Feature*>& weighted) {
  const Weigh weigh{weighted};
  for (const Token& token : tokens) {
    if ((lanes >> token.step->lane & 1) == 0) continue;
    classify(counters, token, {text + token.begin, token.end - token.begin}, weigh);
  }
}

}  // namespace statsreduce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace statsreduce {

HWY_EXPORT(count_loop);
HWY_EXPORT(weigh_loop);

void walk_and_count(Tokenizer& tokenizer, FieldCounters& counters) {
  HWY_DYNAMIC_DISPATCH(count_loop)(tokenizer, counters);
}

void weigh_values(std::span<const Token> tokens, std::uint32_t lanes, const char* text, FieldCounters& counters,
                  std::vector<Feature*>& weighted) {
  HWY_DYNAMIC_DISPATCH(weigh_loop)(tokens, lanes, text, counters, weighted);
}

}  // namespace statsreduce
#endif
