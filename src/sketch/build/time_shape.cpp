#include "sketch/build/time_shape.hpp"

#include <fmt/core.h>

#include "base/hash.hpp"
#include "base/invariant.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "base/value.hpp"

namespace statsreduce {
namespace {

/// Goes through a time, and lets each part that it knows vary. All other bytes must stay as they are.
class Widener {
 public:
  Widener(TimeShape& shape, std::string_view time) : shape_(shape), time_(time) {}

  void widen() {
    const bool has_clock = take("39T29:59") || take("39 29:59");
    if (has_clock) {
      shape_.last_hour = '2' << 8 | '3';
      if (take(":59") && take(".")) take_fraction();
    } else {
      take("39");
    }
    take_zone();
  }

 private:
  /// Takes the next bytes if they are like `greatest`, in which each digit is the greatest that may stand there.
  bool take(std::string_view greatest) {
    const auto is_alike = [](char wanted, char c) { return is_digit(wanted) ? is_digit(c) : c == wanted; };
    if (!std::ranges::equal(greatest, time_.substr(at_, greatest.size()), is_alike)) return false;
    for (const char c : greatest) {
      if (is_digit(c)) allow('0', c);
      ++at_;
    }
    return true;
  }

  /// What is finer than a microsecond stays 0.
  void take_fraction() {
    int digits = 0;
    while (digits < 6 && take("9")) ++digits;
    while (take("0")) continue;
  }

  void take_zone() {
    if (at_ == time_.size() || (time_[at_] != '+' && time_[at_] != '-')) return;
    allow('+', '-');
    shape_.excluded_bits[at_++] = ',' - '+';
    if (!take("19:59") && !take("1959")) take("19");
  }

  void allow(char least, char greatest) {
    shape_.least[at_] = static_cast<std::uint8_t>(least);
    shape_.most_above[at_] = static_cast<std::uint8_t>(greatest - least);
  }

  TimeShape& shape_;
  std::string_view time_;
  std::size_t at_ = kMonthLength + 1;
};

/// Whether it is `hh:mm:ss`, and no later than 23:59:59.
bool is_time_of_day(std::string_view text) {
  constexpr std::string_view greatest = "29:59:59";
  const auto fits = [](char most, char c) { return is_digit(most) ? c >= '0' && c <= most : c == most; };
  return std::ranges::equal(greatest, text, fits) && (text[0] < '2' || text[1] < '4');
}

std::uint64_t hash_without_time_of_day(std::string_view time) {
  constexpr std::size_t hour_length = 2;
  constexpr std::size_t length = 8;
  const std::size_t colon = time.find(':', hour_length);
  if (colon == std::string_view::npos || !is_time_of_day(time.substr(colon - hour_length, length)))
    return hash_text(time);
  const std::size_t begin = colon - hour_length;
  return hash_text(time.substr(begin + length), hash_text(time.substr(0, begin)));
}

}  // namespace

void WordedTimes::add(std::string_view time) {
  constexpr std::size_t most = 16384;  // the days of 45 years
  if (hashes_.size() == most) hashes_.clear();
  hashes_.insert(hash_without_time_of_day(time));
}

bool WordedTimes::has_one_like(std::string_view value) const {
  return hashes_.contains(hash_without_time_of_day(value));
}

TimeShape::TimeShape(std::string_view time) {
  invariant(time.size() > kMonthLength + 1 && time.size() <= kLongest, "a shape is of a short time");
  most_above.fill(UINT8_MAX);
  for (std::size_t at = kMonthLength + 1; at < time.size(); ++at) {
    least[at] = static_cast<std::uint8_t>(time[at]);
    most_above[at] = 0;
  }
  Widener(*this, time).widen();
}

std::uint8_t last_day_of_month(std::string_view date) {
  for (const int day : {0x31, 0x30, 0x29, 0x28}) {
    if (read_time(fmt::format("{}-{:x}", month_of(date), day))) return static_cast<std::uint8_t>(day);
  }
  return 0;
}

}  // namespace statsreduce
