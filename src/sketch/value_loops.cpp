// What is done with every value of the input, compiled for each instruction set and chosen at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sketch/value_loops.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <cmath>
#include <cstring>

#include "base/text.hpp"
#include "scan/walk-inl.hpp"
#include "sketch/value_loops.hpp"

HWY_BEFORE_NAMESPACE();
namespace statsreduce::HWY_NAMESPACE {
namespace {

/// What a quick test gives for a value that it cannot place.
constexpr Rate kUnplaced = UINT32_MAX;

constexpr auto kPrefixMasks = [] {
  std::array<std::uint8_t, 64> masks{};
  std::fill_n(masks.begin(), 32, 0xFF);
  return masks;
}();

/// Word `index` of a value of at most 32 bytes, with zeros after its end.
HWY_INLINE std::uint64_t word_of(std::string_view value, std::size_t index) {
  return word_at(value.data() + 8 * index) & word_at(kPrefixMasks.data() + 32 + 8 * index - value.size());
}

HWY_NOINLINE std::uint64_t hash_long(std::string_view value) { return XXH3_64bits(value.data(), value.size()); }

/// Bytes 17 to 32 are mixed in without a branch, and change nothing if they are not there.
HWY_INLINE Spelling spelling_of(std::string_view value) {
  if (HWY_UNLIKELY(value.size() > 32)) return {word_at(value.data()), hash_long(value)};
  constexpr std::uint64_t first = 0xc2b2ae3d27d4ebff;  // neither is UTF-8, so no factor is 0
  constexpr std::uint64_t second = 0x9e3779b97f4a7cff;
  const __uint128_t mixed = __uint128_t{word_of(value, 2) ^ first} * (word_of(value, 3) ^ second);
  constexpr __uint128_t unmixed = __uint128_t{first} * second;
  return {word_of(value, 0) + static_cast<std::uint64_t>(mixed) - static_cast<std::uint64_t>(unmixed),
          word_of(value, 1) + static_cast<std::uint64_t>(mixed >> 64) - static_cast<std::uint64_t>(unmixed >> 64)};
}

/// First bytes that no blank, number, date or missing value has, however it is spelt.
constexpr auto kStartsText = [] {
  std::array<bool, 256> text{};
  text.fill(true);
  for (const char c : std::string_view("0123456789+-.,nN&<\"' \t\r\n")) text[static_cast<unsigned char>(c)] = false;
  return text;
}();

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

/// One bit for each of 16 bytes that is no digit, and all bits after them.
HWY_INLINE std::uint64_t non_digits(const char* value) {
  const hn::Full128<std::uint8_t> d;
  const auto digits = hn::Sub(hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(value)), hn::Set(d, '0'));
  return ~bits_of(d, hn::Eq(hn::Min(digits, hn::Set(d, 9)), digits));
}

/// The place of the point, or `length` if there is none. Above 16 unless the value is up to 16 digits and one point.
HWY_INLINE std::size_t point_of_plain_number(const char* value, std::size_t length) {
  if (HWY_UNLIKELY(length - 1 >= 16)) return SIZE_MAX;
  const std::uint64_t others = non_digits(value);
  // The value's delimiter is no digit, so each search ends at `length` at the latest.
  const auto point = static_cast<std::size_t>(std::countr_zero(others));
  if (point == length) return point;
  const auto next = static_cast<std::size_t>(std::countr_zero(others & (others - 1)));
  return next == length && value[point] == '.' && length > 1 ? point : SIZE_MAX;
}

/// Without a branch on the number of digits. Both parts of the division are exact, so the result is rounded as
/// `from_chars` rounds it.
HWY_INLINE double value_of_plain_number(const char* value, std::size_t length, std::size_t point) {
  const hn::Full128<std::uint8_t> d;
  const auto digits = hn::Sub(hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(value)), hn::Set(d, '0'));
  const hn::Full128<std::uint16_t> d16;
  const auto aligned =
      hn::BitCast(d16, hn::TableLookupBytesOr0(digits, hn::LoadU(d, kDigitShuffles[length][point].data())));
  alignas(16) std::array<std::uint16_t, 8> pairs{};
  hn::Store(hn::ShiftRight<8>(hn::Mul(aligned, hn::Set(d16, 1 + (10 << 8)))), d16, pairs.data());
  const std::uint64_t whole =
      value_of_eight_digits(word_at(pairs.data())) * 100000000 + value_of_eight_digits(word_at(&pairs[4]));
  return static_cast<double>(static_cast<std::int64_t>(whole)) / kDivisors[length - point];
}

/// By the number of digits before the point, and the first of them: a number that is above all such.
constexpr auto kCeilings = [] {
  std::array<std::array<float, 16>, 17> ceilings{};
  double power = 1;
  for (std::size_t digits = 1; digits <= 16; ++digits, power *= 10) {
    for (std::size_t first = 1; first <= 9; ++first)
      ceilings[digits][first] = static_cast<float>(power * static_cast<double>(first + 1));
  }
  return ceilings;
}();

/// The last key that was a known value, so that the value after it finds its field without a second look-up.
struct LastKey {
  const char* end = nullptr;  ///< Of the key's markup.
  KnownValue* value = nullptr;
};

// The quick tests. Each tells `use` what the value is, or gives `kUnplaced`. `raw` is the value as written, and `value`
// may lack the white space or the CDATA marks around it.

template <class Use>
HWY_INLINE Rate try_spelling(FieldCounter& counter, Spelling spelling, const Use& use) {
  SpellingTable::Slot* slot = counter.table.find(spelling);
  return HWY_LIKELY(slot != nullptr) ? use.known(counter, *slot) : kUnplaced;
}

template <class Use>
HWY_INLINE Rate try_date(FieldCounter& counter, const char* value, std::string_view raw, const Use& use) {
  SpellingTable::Slot* month = counter.table.find({word_at(value), 0});
  if (HWY_UNLIKELY(month == nullptr || !is_digit(value[8]) || !is_digit(value[9]))) return kUnplaced;
  return use.date(counter, *month, day_of(value), raw);
}

template <class Use>
HWY_INLINE Rate try_number(FieldCounter& counter, std::string_view value, std::string_view raw, const Use& use) {
  if constexpr (Use::kTimes > 0) {
    if (HWY_LIKELY(*value.data() > '0')) {
      const std::size_t point = point_of_plain_number(value.data(), value.size());
      if (HWY_UNLIKELY(point > 16)) return kUnplaced;
      if (HWY_LIKELY(use.is_within_range(counter, value, point))) return use.bounded(counter, value[0], point, raw);
    }
  }
  const std::size_t sign = *value.data() == '-' ? 1 : 0;
  const std::size_t point = point_of_plain_number(value.data() + sign, value.size() - sign);
  if (HWY_UNLIKELY(point > 16)) return kUnplaced;
  const double magnitude = value_of_plain_number(value.data() + sign, value.size() - sign, point);
  return use.number(counter, sign != 0 ? 0 - magnitude : magnitude, raw);
}

/// Whether a trimmed value is text, by its start: `Nile`, `&lt;p`, `3fa9` or `10/22/2001`.
HWY_INLINE bool is_surely_text(std::string_view value, bool in_cdata) {
  const auto digits = static_cast<std::size_t>(std::countr_zero(non_digits(value.data())));
  if (digits >= value.size()) return false;
  const char c = value[digits];
  const char next = value.data()[digits + 1];
  if (c == '<' || c == '&') return in_cdata || (c == '&' && next != '#');
  if ((c | 0x20) == 'n') return digits > 0 || (next >= 'b' && next <= 'z' && next != 'u');
  return kStartsText[static_cast<unsigned char>(c)] && c != ']' && (digits == 0 || (c | 0x20) != 'e');
}

/// Tries all the quick tests for a field that has many values, and expects more of what it finds.
template <class Use>
HWY_INLINE Rate try_each(FieldCounter& counter, std::string_view raw, const Use& use) {
  std::string_view value = trim(raw);
  const bool in_cdata = value.starts_with("<![CDATA[") && value.ends_with("]]>");
  if (in_cdata) value = trim(value.substr(9, value.size() - 12));
  if (value.empty()) return kUnplaced;
  if (counter.stats.texts > 0 && is_surely_text(value, in_cdata)) {
    counter.expect = FieldCounter::text;
    return use.text(counter, raw);
  }
  const Rate rate = counter.numeric != nullptr ? try_number(counter, value, raw, use) : kUnplaced;
  counter.expect = rate != kUnplaced ? FieldCounter::number : FieldCounter::date;
  return rate != kUnplaced ? rate : try_date(counter, value.data(), raw, use);
}

template <class Use>
HWY_NOINLINE Rate classify_unexpected(FieldCounter& counter, std::string_view raw, const Use& use) {
  const Spelling spelling = counter.few ? spelling_of(raw) : Spelling{};
  if (counter.expect == FieldCounter::short_spelling && raw.size() > 16) counter.expect = FieldCounter::long_spelling;
  const Rate rate = counter.few ? try_spelling(counter, spelling, use) : try_each(counter, raw, use);
  return rate != kUnplaced ? rate : use.seen(counter, use.counters.see(counter, raw, spelling, Use::kTimes));
}

/// Finds a token's counter, and tells `use` what its value is, by the one test that the field's last values passed.
template <class Use>
HWY_INLINE Rate classify(const Token& token, const Step& step, std::string_view raw, LastKey& key, const Use& use) {
  FieldCounter* counter = step.counter;
  if (HWY_UNLIKELY(step.key != nullptr)) {
    KnownValue* const known = key.end == raw.data() ? key.value : nullptr;
    const bool named = known != nullptr && known->named != nullptr && known->named->unkeyed == counter;
    counter = HWY_LIKELY(named) ? known->named : &use.counters.keyed_counter(token, raw.data() - token.begin, known);
  }
  Rate rate = kUnplaced;
  switch (counter->expect) {
    case FieldCounter::nothing: return 0;
    case FieldCounter::short_spelling:
      if (HWY_LIKELY(raw.size() <= 16)) rate = try_spelling(*counter, {word_of(raw, 0), word_of(raw, 1)}, use);
      break;
    case FieldCounter::long_spelling: rate = try_spelling(*counter, spelling_of(raw), use); break;
    case FieldCounter::key_spelling:
      if (SpellingTable::Slot* slot = counter->table.find(spelling_of(raw)); HWY_LIKELY(slot != nullptr)) {
        key = {raw.end() + step.length, &counter->known[slot->value]};
        return use.known(*counter, *slot);
      }
      break;
    case FieldCounter::text:
      if (HWY_LIKELY(kStartsText[static_cast<unsigned char>(*raw.data())])) return use.text(*counter, raw);
      break;
    case FieldCounter::number: rate = try_number(*counter, raw, raw, use); break;
    case FieldCounter::date: rate = try_date(*counter, raw.data(), raw, use); break;
    default: __builtin_unreachable();
  }
  return HWY_LIKELY(rate != kUnplaced) ? rate : classify_unexpected(*counter, raw, use);
}

HWY_INLINE void note_length(FieldCounter& counter, std::string_view raw) {
  if (HWY_UNLIKELY(raw.size() > counter.stats.longest)) counter.stats.longest = raw.size();
}

struct Count {
  static constexpr std::uint64_t kTimes = 1;
  FieldCounters& counters;

  static HWY_INLINE Rate placed(Rate rate) {
    if (rate == kUnplaced) __builtin_unreachable();  // spares the caller's test
    return rate;
  }

  static HWY_INLINE Rate known(FieldCounter& /*counter*/, SpellingTable::Slot& slot) {
    return ++slot.count, placed(slot.rate);
  }

  static HWY_INLINE Rate text(FieldCounter& counter, std::string_view raw) {
    ++counter.stats.texts;
    note_length(counter, raw);
    return 0;
  }

  /// Numbers that start with 1 to 9 are in the order of their digits before the point, and then of their text. One
  /// that lies between two that were counted cannot change the range, so it needs no conversion.
  static HWY_INLINE bool is_within_range(FieldCounter& counter, std::string_view value, std::size_t point) {
    const std::uint64_t digits = point << 56 | __builtin_bswap64(word_of(value, 0)) >> 8;
    if (HWY_LIKELY(digits > counter.least_digits && digits < counter.greatest_digits)) return true;
    counter.least_digits = std::min(counter.least_digits, digits);
    counter.greatest_digits = std::max(counter.greatest_digits, digits);
    return false;
  }

  static HWY_INLINE Rate rate_of(const FieldCounter& counter, float magnitude) {
    const float rate = magnitude * counter.numeric_rate;
    return placed(static_cast<Rate>(static_cast<std::int32_t>(rate < kCertain ? rate : kCertain)) + 1);
  }

  static HWY_INLINE Rate bounded(FieldCounter& counter, char first, std::size_t point, std::string_view raw) {
    ++counter.stats.numbers.count;
    note_length(counter, raw);
    return rate_of(counter, kCeilings[point][static_cast<std::size_t>(first & 15)]);
  }

  static HWY_INLINE Rate number(FieldCounter& counter, double number, std::string_view raw) {
    counter.stats.numbers.add(number);
    note_length(counter, raw);
    return rate_of(counter, static_cast<float>(std::abs(number)));
  }

  [[nodiscard]] HWY_INLINE Rate date(FieldCounter& counter, SpellingTable::Slot& month, std::uint64_t day,
                                     std::string_view raw) const {
    if (HWY_UNLIKELY(day <= counter.first_day || day >= counter.last_day)) counters.see_date(counter, raw);
    note_length(counter, raw);
    return known(counter, month);
  }

  static Rate seen(FieldCounter& counter, const FieldCounters::Seen& seen) {
    return counter.rate(seen.reading, seen.value);
  }
};

struct Weigh {
  static constexpr std::uint64_t kTimes = 0;
  FieldCounters& counters;
  std::vector<Feature*>& weighted;

  [[nodiscard]] HWY_INLINE Rate known(FieldCounter& counter, SpellingTable::Slot& slot) const {
    const KnownValue& value = counter.known[slot.value];
    counter.weigh(value.reading, &value, weighted);
    return slot.rate = counter.rate(value.reading, &value);
  }

  static HWY_INLINE Rate text(FieldCounter& /*counter*/, std::string_view /*raw*/) { return 0; }

  [[nodiscard]] HWY_INLINE Rate number(FieldCounter& counter, double number, std::string_view /*raw*/) const {
    add_weight(*counter.numeric, std::abs(number), weighted);
    counter.update_numeric_rate();
    return 0;
  }

  [[nodiscard]] HWY_INLINE Rate date(FieldCounter& counter, SpellingTable::Slot& month, std::uint64_t /*day*/,
                                     std::string_view /*raw*/) const {
    return known(counter, month);
  }

  [[nodiscard]] Rate seen(FieldCounter& counter, const FieldCounters::Seen& seen) const {
    counter.weigh(seen.reading, seen.value, weighted);
    return 0;
  }
};

}  // namespace

void count_loop(Tokenizer& tokenizer, FieldCounters& counters) {
  LastKey key;
  const Count count{counters};
  walk_tokens(tokenizer, [&](const Token& token, const Step& step, std::string_view raw) HWY_ATTR { return classify(token, step, raw, key, count); });
}

void weigh_loop(std::span<const Token> tokens, std::uint32_t lanes, const char* text, FieldCounters& counters,
                std::vector<Feature*>& weighted) {
  LastKey key;
  const Weigh weigh{counters, weighted};
  for (const Token& token : tokens) {
    if ((lanes >> token.step->lane & 1) != 0) classify(token, *token.step, {text + token.begin, text + token.end}, key, weigh);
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
