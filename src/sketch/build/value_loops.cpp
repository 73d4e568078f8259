// What is done with every value of the input, compiled for each instruction set and chosen at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sketch/build/value_loops.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <cmath>
#include <cstring>

#include "scan/walk-inl.hpp"
#include "sketch/build/raw_values-inl.hpp"
#include "sketch/build/value_loops.hpp"

HWY_BEFORE_NAMESPACE();
namespace statsreduce::HWY_NAMESPACE {
namespace {

/// What a quick test gives for a value that it cannot place.
constexpr Rate kUnplaced = UINT32_MAX;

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

HWY_INLINE SpellingTable::Slot* find_month(FieldCounter& counter, const char* value) {
  return has_day(value) ? counter.table.find(month_spelling(value)) : nullptr;
}

// A quick test places only values that leave the field's type as it is. A field that has many values and expects
// numbers has had one, so a short integer always does.

HWY_INLINE bool is_text(const FieldCounter& counter) { return counter.stats.type == ValueType::text; }
HWY_INLINE bool has_fractions(const FieldCounter& counter) {
  return counter.stats.type == ValueType::real || is_text(counter);
}

/// Whether a value that starts with `month` is a time like one that was counted.
HWY_INLINE bool is_familiar_time(const FieldCounter& counter, const SpellingTable::Slot& month,
                                 std::string_view value) {
  return value.size() <= TimeShape::kLongest && has_shape(value.data(), (*counter.time_shapes)[value.size()]) &&
         static_cast<std::uint8_t>(day_of(value.data()) - 1) < month.last_day;
}

template <class Use>
HWY_INLINE Rate try_digits(FieldCounter& counter, std::string_view value, std::string_view raw, const Use& use) {
  if (HWY_UNLIKELY(static_cast<unsigned char>(*value.data() - '1') >= 9)) return kUnplaced;
  const std::size_t point = point_of_plain_number(value);
  if (point != value.size() && HWY_UNLIKELY(point == kNoPoint || !has_fractions(counter))) return kUnplaced;
  return use.digits(counter, digits_of(value, point), value, raw);
}

template <class Use>
HWY_INLINE Rate try_number(FieldCounter& counter, std::string_view value, std::string_view raw, const Use& use) {
  const std::string_view with_sign = value;
  const std::size_t sign = *value.data() == '-' ? 1 : 0;
  value = {value.data() + sign, value.size() - sign};
  const std::size_t point = point_of_plain_number(value);
  if (HWY_UNLIKELY(point == kNoPoint || point == 0)) return kUnplaced;
  const bool is_padded = value[0] == '0' && point > 1;
  const bool is_real = point != value.size() || (sign != 0 && value[0] == '0');
  if (HWY_UNLIKELY((is_padded && !is_text(counter)) || (is_real && !has_fractions(counter)))) return kUnplaced;
  const double magnitude = value_of_plain_number(value, point);
  return use.number(counter, sign != 0 ? 0 - magnitude : magnitude, with_sign, raw);
}

/// Tries all the quick tests for a field that has many values, and expects more of what it finds.
template <class Use>
HWY_INLINE Rate try_each(FieldCounters& counters, FieldCounter& counter, std::string_view raw, const Use& use) {
  std::string_view value = trim(raw);
  const bool in_cdata = value.starts_with("<![CDATA[") && value.ends_with("]]>");
  if (in_cdata) value = trim(value.substr(9, value.size() - 12));
  if (value.empty()) return kUnplaced;
  if (counter.stats.texts > 0 && is_text(counter) && is_surely_text(value, in_cdata)) {
    counter.expect = FieldCounter::text;
    return use.text(counter, raw);
  }
  if (SpellingTable::Slot* month = find_month(counter, value.data())) {
    counter.expect = FieldCounter::date;
    if (!use.is_between_days(counter, value.data())) counter.widen_dates(counters.text_of(counter, raw));
    if (!is_text(counter) && !is_familiar_time(counter, *month, value))
      counter.check_date(counters.text_of(counter, raw));
    return use.date(counter, *month, raw);
  }
  if (counter.stats.texts > 0 && !is_text(counter) && counter.worded_times.has_one_like(value))
    return use.text(counter, raw);
  if (counter.numeric == nullptr) return kUnplaced;
  counter.expect = FieldCounter::number;
  const Rate rate = try_digits(counter, value, raw, use);
  return rate != kUnplaced ? rate : try_number(counter, value, raw, use);
}

/// Finds a token's counter, and tells `use` what its value is.
template <class Use>
HWY_NOINLINE Rate classify(FieldCounters& counters, const Token& token, std::string_view raw, const Use& use) {
  FieldCounter* counter = attached(*token.transition).counter;
  if (counter->expect == FieldCounter::nothing || counter->expect == FieldCounter::blank) return 0;
  if (counter->expect == FieldCounter::by_key) {
    const Token& before = *(&token - 1);
    const std::string_view key(raw.data() - (token.begin - before.begin), before.end - before.begin);
    const Spelling spelling = spelling_of(key);
    const SpellingTable::Slot* slot = counter->table.find(spelling);
    FieldCounter* const named =
        slot != nullptr ? counter->named[slot->value] : &counters.keyed_counter(*token.transition, key, spelling);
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

/// Of a value of at most 16 bytes, as it would be decoded and trimmed.
HWY_INLINE void note_short(FieldCounter& counter, std::string_view value) {
  counter.distinct.add_short({word_of(value, 0), word_of(value, 1)});
}

/// Out of line, or it would take the loop's registers.
HWY_NOINLINE void note_text(FieldCounter& counter, std::string_view raw) {
  note_length(counter, raw);
  if (counter.dropped) return;
  if (!is_plain(raw)) return counter.distinct.add_raw(raw, counter.quoting);
  if (raw.size() <= kShortValueBytes) return note_short(counter, raw);
  counter.distinct.add_text(raw);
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
    ++slot.count;
    return placed(slot.rate);
  }

  static HWY_INLINE Rate text(FieldCounter& counter, std::string_view raw) {
    ++counter.stats.texts;
    note_text(counter, raw);
    return 0;
  }

  /// A number that lies between two that were counted cannot change the range, so it needs no conversion.
  static HWY_INLINE Rate digits(FieldCounter& counter, std::uint64_t digits, std::string_view value,
                                std::string_view raw) {
    if (HWY_UNLIKELY(digits <= counter.least_digits)) {
      counter.least_digits = digits;
      counter.greatest_digits = std::max(counter.greatest_digits, digits);
      return kUnplaced;
    }
    if (HWY_UNLIKELY(digits >= counter.greatest_digits)) {
      counter.greatest_digits = digits;
      return kUnplaced;
    }
    ++counter.stats.numbers.count;
    note_short(counter, value);
    note_length(counter, raw);
    return placed((*counter.digit_rates)[digits >> 56]);
  }

  static HWY_INLINE Rate number(FieldCounter& counter, double number, std::string_view value, std::string_view raw) {
    counter.stats.numbers.add(number);
    note_short(counter, value);
    note_length(counter, raw);
    const float rate = static_cast<float>(std::abs(number)) * counter.numeric_rate;
    return placed(static_cast<Rate>(static_cast<std::int32_t>(rate < kCertain ? rate : kCertain)) + 1);
  }

  static HWY_INLINE bool is_between_days(const FieldCounter& counter, const char* date) {
    return day_of(date) > counter.first_day && day_of(date) < counter.last_day;
  }

  static HWY_INLINE Rate date(FieldCounter& counter, SpellingTable::Slot& month, std::string_view raw) {
    note_text(counter, raw);
    return known(counter, month);
  }

  static Rate seen(FieldCounter& counter, const FieldCounters::Seen& seen) {
    return counter.rate(seen.parsed, seen.value);
  }
};

/// Adds a counted value's weights to its features, and renews the bound on its rate.
struct Weigh {
  static constexpr std::uint64_t kTimes = 0;
  std::vector<Feature*>& weighted;

  [[nodiscard]] HWY_INLINE Rate known(FieldCounter& counter, SpellingTable::Slot& slot) const {
    const KnownValue& value = counter.known[slot.value];
    counter.weigh(value.parsed, &value, weighted);
    return slot.rate = counter.rate(value.parsed, &value);
  }

  static HWY_INLINE Rate text(FieldCounter& /*counter*/, std::string_view /*raw*/) { return 0; }

  static HWY_INLINE Rate digits(FieldCounter& counter, std::uint64_t digits, std::string_view /*value*/,
                                std::string_view /*raw*/) {
    (*counter.digit_rates)[digits >> 56] = to_rate(kCeilings[digits >> 56] * counter.numeric->rate());
    return kUnplaced;
  }

  [[nodiscard]] HWY_INLINE Rate number(FieldCounter& counter, double number, std::string_view /*value*/,
                                       std::string_view /*raw*/) const {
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
    counter.weigh(seen.parsed, seen.value, weighted);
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
  if (HWY_UNLIKELY(month.spelling != spelling || !Count::is_between_days(counter, raw.data()))) return kUnplaced;
  const bool found = HWY_LIKELY(is_familiar_time(counter, month, raw)) || (is_text(counter) && has_day(raw.data()));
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
    if (expect == FieldCounter::date) return count_date(*counter, raw);
    if (expect == FieldCounter::blank) return HWY_LIKELY(is_short_blank(raw)) ? 0 : kUnplaced;
    if (expect == FieldCounter::nothing) return 0;
    if (HWY_UNLIKELY((counter = counter->named_by_last_key()) == nullptr)) return kUnplaced;
  }
}

/// Ids and times often rise through a whole file, so that each one widens its field's range.
HWY_NOINLINE Rate count_unexpected(FieldCounters& counters, const Token& token, std::string_view raw) {
  FieldCounter* counter = attached(*token.transition).counter;
  if (counter->expect == FieldCounter::blank) {
    if (!is_short_blank(raw)) counters.see_beside_children(*token.transition, raw);
    return 0;
  }
  if (counter->expect == FieldCounter::by_key && counter->named_by_last_key() != nullptr)
    counter = counter->named_by_last_key();
  Rate rate = kUnplaced;
  if (counter->expect == FieldCounter::number) rate = try_number(*counter, raw, raw, Count());
  if (counter->expect == FieldCounter::date && is_plain(raw)) {
    if (SpellingTable::Slot* month = find_month(*counter, raw.data())) {
      counter->widen_dates(raw);
      if (!is_text(*counter) && !is_familiar_time(*counter, *month, raw)) counter->check_date(raw);
      rate = Count::date(*counter, *month, raw);
    }
  }
  return rate != kUnplaced ? rate : classify(counters, token, raw, Count());
}

}  // namespace

void count_loop(Tokenizer& tokenizer, FieldCounters& counters) {
  const auto slow = [&](const Cursor& cursor)
                        HWY_ATTR { return count_unexpected(counters, *cursor.next, cursor.value()); };
  const auto quick = [slow](const Cursor& cursor, std::string_view raw) HWY_ATTR {
    const Rate rate = count_expected(attached(*cursor.transition).counter, raw);
    return HWY_LIKELY(rate != kUnplaced) ? rate : slow(cursor);
  };
  Walk(tokenizer).run(quick, slow);
}

void weigh_loop(std::span<const Token> tokens, std::uint32_t buckets, const char* text, FieldCounters& counters,
                std::vector<Feature*>& weighted) {
  const Weigh weigh{weighted};
  for (const Token& token : tokens) {
    if ((buckets >> attached(*token.transition).bucket & 1) == 0) continue;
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

void weigh_values(std::span<const Token> tokens, std::uint32_t buckets, const char* text, FieldCounters& counters,
                  std::vector<Feature*>& weighted) {
  HWY_DYNAMIC_DISPATCH(weigh_loop)(tokens, buckets, text, counters, weighted);
}

}  // namespace statsreduce
#endif
