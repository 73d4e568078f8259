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

static_assert(std::endian::native == std::endian::little, "values are read as little-endian words");

HWY_INLINE std::uint64_t word_at(const void* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

constexpr auto kPrefixMasks = [] {
  std::array<std::uint8_t, 32> masks{};
  std::fill_n(masks.begin(), 16, 0xFF);
  return masks;
}();

/// The first `length` bytes, at most 16, and zeros after them.
HWY_INLINE Spelling prefix_of(const char* value, std::size_t length) {
  const std::uint8_t* mask = kPrefixMasks.data() + 16 - length;
  return {word_at(value) & word_at(mask), word_at(value + 8) & word_at(mask + 8)};
}

HWY_NOINLINE std::uint64_t hash_long(const char* value, std::size_t length) { return XXH3_64bits(value, length); }

HWY_INLINE Spelling spelling_of(const char* value, std::size_t length) {
  if (HWY_LIKELY(length <= 16)) return prefix_of(value, length);
  return {word_at(value), hash_long(value, length)};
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

/// The place of the point, or `length` if there is none. Above 16 unless the value is up to 16 digits and one point.
HWY_INLINE std::size_t point_of_plain_number(const char* value, std::size_t length) {
  if (HWY_UNLIKELY(length - 1 >= 16)) return SIZE_MAX;
  const hn::Full128<std::uint8_t> d;
  const auto digits = hn::Sub(hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(value)), hn::Set(d, '0'));
  const std::uint64_t others = ~bits_of(d, hn::Eq(hn::Min(digits, hn::Set(d, 9)), digits));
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
  const Token* token;
  KnownValue* value = nullptr;
};

template <class Use>
HWY_NOINLINE float classify_slowly(FieldCounter& counter, std::string_view raw, FieldCounters& counters,
                                   const Use& use) {
  return use.seen(
      counter, counters.see(counter, raw, counter.few ? spelling_of(raw.data(), raw.size()) : Spelling{}, Use::kTimes));
}

/// Finds a token's counter, and tells `use` what its value is, by the quickest test that can tell.
template <class Use>
HWY_INLINE float classify(const Token& token, const char* text, FieldCounters& counters, LastKey& key, const Use& use) {
  const Step& step = *token.step;
  FieldCounter* counter = step.counter;
  if (counter == nullptr) return 0;
  const char* const value = text + token.begin;
  const std::size_t length = token.end - token.begin;
  if (step.key != nullptr) {
    KnownValue* const known = key.token + 1 == &token ? key.value : nullptr;
    const bool named = known != nullptr && known->named != nullptr && known->named->unkeyed == counter;
    counter = HWY_LIKELY(named) ? known->named : &counters.keyed_counter(token, text, known);
  }
  if (counter->few) {
    if (SpellingTable::Slot* slot = counter->table.find(spelling_of(value, length))) {
      if (counter->is_key) key = {&token, &counter->known[slot->value]};
      return use.known(*counter, *slot);
    }
  } else if (kStartsText[static_cast<unsigned char>(*value)]) {
    if (HWY_LIKELY(counter->stats.texts > 0)) return use.text(*counter, length);
  } else if (length >= 10 && value[4] == '-') {
    SpellingTable::Slot* slot = counter->table.find({word_at(value), 0});
    if (slot != nullptr && is_digit(value[8]) && is_digit(value[9])) return use.date(*counter, *slot, {value, length});
  } else if (counter->numeric != nullptr) {
    const std::size_t sign = *value == '-' ? 1 : 0;
    if (const std::size_t point = point_of_plain_number(value + sign, length - sign); HWY_LIKELY(point <= 16)) {
      if constexpr (Use::kTimes > 0) {
        if (*value > '0' && use.is_within_range(*counter, value, length, point))
          return use.bounded(*counter, *value, length, point);
      }
      const double magnitude = value_of_plain_number(value + sign, length - sign, point);
      return use.number(*counter, sign != 0 ? 0 - magnitude : magnitude, length);
    }
  }
  return classify_slowly(*counter, {value, length}, counters, use);
}

HWY_INLINE void note_length(FieldCounter& counter, std::size_t length) {
  if (HWY_UNLIKELY(length > counter.stats.longest)) counter.stats.longest = length;
}

struct Count {
  static constexpr std::uint64_t kTimes = 1;
  FieldCounters& counters;

  static HWY_INLINE float known(FieldCounter& /*counter*/, SpellingTable::Slot& slot) {
    return ++slot.count, slot.rate;
  }

  static HWY_INLINE float text(FieldCounter& counter, std::size_t length) {
    ++counter.stats.texts;
    note_length(counter, length);
    return 0;
  }

  /// Numbers that start with 1 to 9 are in the order of their digits before the point, and then of their text. One
  /// that lies between two that were counted cannot change the range, so it needs no conversion.
  static HWY_INLINE bool is_within_range(FieldCounter& counter, const char* value, std::size_t length,
                                         std::size_t point) {
    const std::uint64_t digits = point << 56 | __builtin_bswap64(prefix_of(value, length).head) >> 8;
    if (HWY_LIKELY(digits > counter.least_digits && digits < counter.greatest_digits)) return true;
    counter.least_digits = std::min(counter.least_digits, digits);
    counter.greatest_digits = std::max(counter.greatest_digits, digits);
    return false;
  }

  static HWY_INLINE float bounded(FieldCounter& counter, char first, std::size_t length, std::size_t point) {
    ++counter.stats.numbers.count;
    note_length(counter, length);
    return kCeilings[point][static_cast<std::size_t>(first & 15)] * counter.numeric_rate;
  }

  static HWY_INLINE float number(FieldCounter& counter, double number, std::size_t length) {
    counter.stats.numbers.add(number);
    note_length(counter, length);
    return static_cast<float>(std::abs(number)) * counter.numeric_rate;
  }

  [[nodiscard]] HWY_INLINE float date(FieldCounter& counter, SpellingTable::Slot& slot, std::string_view raw) const {
    const auto wide = [](std::uint64_t head, std::uint64_t tail) HWY_ATTR { return (__uint128_t{head} << 64) | tail; };
    const Spelling prefix = prefix_of(raw.data(), std::min<std::size_t>(raw.size(), 16));
    const __uint128_t time = wide(__builtin_bswap64(prefix.head), __builtin_bswap64(prefix.tail));
    if (HWY_UNLIKELY(time <= wide(counter.first_date.head, counter.first_date.tail) ||
                     time >= wide(counter.last_date.head, counter.last_date.tail))) {
      counters.see_date(counter, raw);
    }
    note_length(counter, raw.size());
    return known(counter, slot);
  }

  static float seen(FieldCounter& counter, const FieldCounters::Seen& seen) {
    return counter.rate(seen.reading, seen.value);
  }
};

struct Weigh {
  static constexpr std::uint64_t kTimes = 0;
  std::vector<Feature*>& weighted;

  [[nodiscard]] HWY_INLINE float known(FieldCounter& counter, SpellingTable::Slot& slot) const {
    const KnownValue& value = counter.known[slot.value];
    counter.weigh(value.reading, &value, weighted);
    return slot.rate = counter.rate(value.reading, &value);
  }

  static HWY_INLINE float text(FieldCounter& /*counter*/, std::size_t /*length*/) { return 0; }

  [[nodiscard]] HWY_INLINE float number(FieldCounter& counter, double number, std::size_t /*length*/) const {
    add_weight(*counter.numeric, std::abs(number), weighted);
    counter.numeric_rate = static_cast<float>(counter.numeric->rate());
    return 0;
  }

  [[nodiscard]] HWY_INLINE float date(FieldCounter& counter, SpellingTable::Slot& slot,
                                      std::string_view /*raw*/) const {
    return known(counter, slot);
  }

  [[nodiscard]] float seen(FieldCounter& counter, const FieldCounters::Seen& seen) const {
    counter.weigh(seen.reading, seen.value, weighted);
    return 0;
  }
};

}  // namespace

void count_loop(Tokenizer& tokenizer, FieldCounters& counters) {
  LastKey key{tokenizer.tape.data()};
  const Count count{counters};
  walk_tokens(tokenizer, [&](const Token& token, const char* text)
                             HWY_ATTR { return classify(token, text, counters, key, count) + token.step->rate; });
}

void weigh_loop(std::span<const Token> tokens, const char* text, FieldCounters& counters,
                std::vector<Feature*>& weighted) {
  LastKey key{tokens.data()};
  const Weigh weigh{weighted};
  for (const Token& token : tokens) classify(token, text, counters, key, weigh);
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

void weigh_values(std::span<const Token> tokens, const char* text, FieldCounters& counters,
                  std::vector<Feature*>& weighted) {
  HWY_DYNAMIC_DISPATCH(weigh_loop)(tokens, text, counters, weighted);
}

}  // namespace statsreduce
#endif
