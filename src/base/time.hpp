#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace statsreduce {

constexpr std::int64_t kSecondsPerDay = 86400;

/// A point in time, fine enough for any fraction of a second that is written.
struct Instant {
  std::int64_t seconds = 0;  ///< Since the epoch.
  std::uint64_t attoseconds = 0;

  auto operator<=>(const Instant&) const = default;
  [[nodiscard]] double as_seconds() const {
    return static_cast<double>(seconds) + static_cast<double>(attoseconds) / 1e18;
  }
};

/// A time as it was written.
struct WrittenTime {
  enum class Precision { year, month, day, time_of_day };

  Precision precision = Precision::day;
  int year = 0, month = 1, day = 1;  ///< In its own zone.
  Instant instant;                   ///< Its start. Without a zone it is in UTC.

  [[nodiscard]] bool is_part() const { return precision == Precision::year || precision == Precision::month; }
};

/// A date, with or without a time of day, in ISO 8601 (also as `20240131`) or RFC 2822. `text` is trimmed.
std::optional<WrittenTime> read_time(std::string_view text);

/// The same, or a part of a date: `2015` or `2015-03`.
std::optional<WrittenTime> read_time_or_part(std::string_view text);

/// Two times of day compare as instants. Anything less compares with the same part of the other, as it is written.
std::weak_ordering compare_times(const WrittenTime& one, const WrittenTime& other);

/// Where a time sorts. Any text that starts like `2024-06-24` has a place: if it is no time, that of the nearest day.
Instant place_in_time(std::string_view text);

/// Whether people would take it for a date, such as `11/30/2019` or `Nov 30, 2019`.
bool looks_like_a_date(std::string_view text);

/// The ISO 8601 spelling of `text`, if it is a time in `strptime`'s `format` that has at least a year.
std::optional<std::string> parse_time(std::string_view text, const std::string& format);

/// ISO 8601 in UTC.
std::string format_time(double seconds);

/// The earliest and the latest of some times, as they were written. Of equal times, the text decides.
class TimeRange {
 public:
  /// `text` is a time, or starts like a date.
  void add(std::string_view text);
  void merge(const TimeRange& other);

  [[nodiscard]] bool is_empty() const { return first_.empty(); }
  [[nodiscard]] const std::string& first() const { return first_; }
  [[nodiscard]] const std::string& last() const { return last_; }
  [[nodiscard]] Instant first_instant() const { return first_instant_; }
  [[nodiscard]] Instant last_instant() const { return last_instant_; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& first_& last_;
    if constexpr (Archive::is_loading::value) {
      first_instant_ = place_in_time(first_);
      last_instant_ = place_in_time(last_);
    }
  }

 private:
  std::string first_, last_;
  Instant first_instant_, last_instant_;
};

}  // namespace statsreduce
