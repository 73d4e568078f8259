#include "sketch/field_stats.hpp"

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

void FieldStats::add(std::string_view value, const Reading& reading, std::uint64_t times) {
  if (reading.kind == ValueKind::blank || times == 0) return;
  values.add(value, times);
  switch (reading.kind) {
    case ValueKind::number: numbers.add(reading.number, times); break;
    case ValueKind::missing: missing += times; break;
    case ValueKind::comma_number:
      comma_numbers.add(reading.number, times);
      keep_example(comma_example, value);
      break;
    case ValueKind::date:
      dates += times;
      months.add(month_of(value), times);
      widen_dates(value);
      break;
    default: texts += times; keep_example(text_example, value);
  }
}

void FieldStats::widen_dates(std::string_view date) {
  if (date.empty()) return;
  if (date.size() > kLongestFewValue) date = leading_bytes(date, kLongestFewValue);
  if (first_date.empty() || date < first_date) first_date = date;
  if (date > last_date) last_date = date;
}

void FieldStats::merge(const FieldStats& other) {
  numbers.merge(other.numbers);
  comma_numbers.merge(other.comma_numbers);
  texts += other.texts;
  dates += other.dates;
  missing += other.missing;
  longest = std::max(longest, other.longest);
  widen_dates(other.first_date);
  widen_dates(other.last_date);
  keep_example(text_example, other.text_example);
  keep_example(comma_example, other.comma_example);
  values.merge(other.values);
  months.merge(other.months);
}

}  // namespace statsreduce
