#include "outline/field_stats.hpp"

#include "base/text.hpp"

namespace statsreduce {
namespace {

void keep_example(std::string& example, std::string_view value) {
  if (example.empty()) example = leading_bytes(value, kLongestFewValue);
}

}  // namespace

void ValueCounts::add(std::string_view value, std::uint64_t times) {
  if (value.size() > kLongestFewValue) give_up();
  if (!many) counts[std::string(value)] += times;
}

void ValueCounts::merge(const ValueCounts& other) {
  if (other.many) give_up();
  for (const auto& [value, times] : other.counts) add(value, times);
}

void ValueCounts::limit(std::size_t most) {
  if (counts.size() > most) give_up();
}

void FieldStats::add(std::string_view value, const ParsedValue& parsed, std::uint64_t occurrences) {
  if (parsed.kind == ValueKind::blank || occurrences == 0) return;
  values.add(value, occurrences);
  widen_type(value, parsed);
  switch (parsed.kind) {
    case ValueKind::number:
      numbers.add(parsed.number, occurrences);
      if (std::abs(parsed.number) >= kWideIntegers)
        wide_numbers.add(Number::of_text(value, parsed.number), occurrences);
      break;
    case ValueKind::missing: missing += occurrences; break;
    case ValueKind::comma_number:
      comma_numbers.add(parsed.number, occurrences);
      keep_example(comma_example, value);
      break;
    case ValueKind::date:
      dates += occurrences;
      months.add(month_of(value), occurrences);
      widen_dates(value);
      break;
    default: texts += occurrences; keep_example(text_example, value);
  }
}

void FieldStats::widen_type(std::string_view value, const ParsedValue& parsed) {
  if (type != ValueType::text) type = join(type, type_of_value(value, parsed));
}

void FieldStats::widen_dates(std::string_view date) { times.add(leading_bytes(date, kLongestFewValue)); }

void FieldStats::forget_values() {
  FieldStats left;
  left.texts = count();
  left.longest = longest;
  left.type = ValueType::text;
  left.dropped = true;
  left.values.give_up();
  *this = left;
}

void FieldStats::merge(const FieldStats& other) {
  numbers.merge(other.numbers);
  comma_numbers.merge(other.comma_numbers);
  texts += other.texts;
  dates += other.dates;
  missing += other.missing;
  longest = std::max(longest, other.longest);
  type = join(type, other.type);
  wide_numbers.merge(other.wide_numbers);
  times.merge(other.times);
  dropped |= other.dropped;
  rounded_integers |= other.rounded_integers;
  times_by_text |= other.times_by_text;
  keep_example(text_example, other.text_example);
  keep_example(comma_example, other.comma_example);
  values.merge(other.values);
  months.merge(other.months);
}

}  // namespace statsreduce
