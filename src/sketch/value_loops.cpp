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

HWY_INLINE Spelling spelling_of(const char* value, std::size_t length) {
  if (HWY_LIKELY(length <= 16)) return prefix_of(value, length);
  return {word_at(value), XXH3_64bits(value, length)};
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

/// Up to 16 digits and one point, without a branch on their number. Both parts of the division are exact, so the
/// result is rounded as `from_chars` rounds it.
HWY_INLINE bool read_plain_number(const char* value, std::size_t length, double& number) {
  if (HWY_UNLIKELY(length - 1 >= 16)) return false;
  const hn::Full128<std::uint8_t> d;
  const auto digits = hn::Sub(hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(value)), hn::Set(d, '0'));
  const std::uint64_t inside = (std::uint64_t{1} << length) - 1;
  const std::uint64_t others = ~bits_of(d, hn::Eq(hn::Min(digits, hn::Set(d, 9)), digits)) & inside;
  const std::uint64_t points = bits_of(d, hn::Eq(digits, hn::Set(d, static_cast<std::uint8_t>('.' - '0'))));
  if (HWY_UNLIKELY(((others & ~points) | (others & (others - 1))) != 0 || others == inside)) return false;
  const auto point = static_cast<std::size_t>(std::countr_zero(others | (inside + 1)));
  const hn::Full128<std::uint16_t> d16;
  const auto aligned =
      hn::BitCast(d16, hn::TableLookupBytesOr0(digits, hn::LoadU(d, kDigitShuffles[length][point].data())));
  alignas(16) std::array<std::uint16_t, 8> pairs{};
  hn::Store(hn::ShiftRight<8>(hn::Mul(aligned, hn::Set(d16, 1 + (10 << 8)))), d16, pairs.data());
  const std::uint64_t whole =
      value_of_eight_digits(word_at(pairs.data())) * 100000000 + value_of_eight_digits(word_at(&pairs[4]));
  number = static_cast<double>(static_cast<std::int64_t>(whole)) / kDivisors[length - point];
  return true;
}

/// Finds a token's counter, and tells `use` what its value is, by the quickest test that can tell.
template <class Use>
HWY_INLINE float classify(const Token& token, const char* text, FieldCounters& counters, KnownValue*& key, Use& use) {
  const Step& step = *token.step;
  FieldCounter* counter = step.counter;
  if (counter == nullptr) return 0;
  const char* const value = text + token.begin;
  const std::size_t length = token.end - token.begin;
  if (step.key != nullptr) {
    const bool named = key != nullptr && key->named != nullptr && key->named->unkeyed == counter;
    counter = HWY_LIKELY(named) ? key->named : &counters.keyed_counter(token, text, key);
  }
  key = nullptr;
  Spelling spelling;
  if (counter->few) {
    spelling = spelling_of(value, length);
    if (SpellingTable::Slot* slot = counter->table.find(spelling)) {
      key = &counter->known[slot->value];
      return use.known(*counter, *slot);
    }
  } else if (kStartsText[static_cast<unsigned char>(*value)]) {
    if (HWY_LIKELY(counter->stats.texts > 0)) return use.text(*counter, length);
  } else if (length >= 10 && value[4] == '-') {
    SpellingTable::Slot* slot = counter->table.find({word_at(value), 0});
    if (slot != nullptr && is_digit(value[8]) && is_digit(value[9])) return use.date(*counter, *slot, {value, length});
  } else if (counter->numeric != nullptr) {
    const std::size_t sign = *value == '-' ? 1 : 0;
    if (double magnitude = 0; read_plain_number(value + sign, length - sign, magnitude)) {
      return use.number(*counter, sign != 0 ? 0 - magnitude : magnitude, length);
    }
  }
  const FieldCounters::Seen seen = counters.see(*counter, {value, length}, spelling, Use::kTimes);
  if (counter->few) key = seen.value;
  return use.seen(*counter, seen);
}

struct Count {
  static constexpr std::uint64_t kTimes = 1;
  FieldCounters& counters;

  static HWY_INLINE float known(FieldCounter& /*counter*/, SpellingTable::Slot& slot) {
    return ++slot.count, slot.rate;
  }

  static HWY_INLINE float text(FieldCounter& counter, std::size_t length) {
    ++counter.stats.texts;
    counter.stats.longest = std::max<std::uint64_t>(counter.stats.longest, length);
    return 0;
  }

  static HWY_INLINE float number(FieldCounter& counter, double number, std::size_t length) {
    counter.stats.numbers.add(number);
    counter.stats.longest = std::max<std::uint64_t>(counter.stats.longest, length);
    return static_cast<float>(std::abs(number) * counter.numeric_rate);
  }

  [[nodiscard]] HWY_INLINE float date(FieldCounter& counter, SpellingTable::Slot& slot, std::string_view raw) const {
    const auto wide = [](std::uint64_t head, std::uint64_t tail) HWY_ATTR { return (__uint128_t{head} << 64) | tail; };
    const Spelling prefix = prefix_of(raw.data(), std::min<std::size_t>(raw.size(), 16));
    const __uint128_t time = wide(__builtin_bswap64(prefix.head), __builtin_bswap64(prefix.tail));
    if (HWY_UNLIKELY(time <= wide(counter.first_date.head, counter.first_date.tail) ||
                     time >= wide(counter.last_date.head, counter.last_date.tail))) {
      counters.see_date(counter, raw);
    }
    counter.stats.longest = std::max<std::uint64_t>(counter.stats.longest, raw.size());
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
    counter.numeric_rate = counter.numeric->rate();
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
  KnownValue* key = nullptr;
  Count count{counters};
  walk_tokens(tokenizer, [&](const Token& token, const char* text)
                             HWY_ATTR { return classify(token, text, counters, key, count); });
}

void weigh_loop(std::span<const Token> tokens, const char* text, FieldCounters& counters,
                std::vector<Feature*>& weighted) {
  KnownValue* key = nullptr;
  Weigh weigh{weighted};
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
