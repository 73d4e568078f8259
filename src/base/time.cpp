#include "base/time.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>
#include <clocale>
#include <cmath>
#include <ctime>
#include <tuple>

#include "base/text.hpp"
#include "base/value.hpp"

namespace statsreduce {
namespace {

using Precision = WrittenTime::Precision;

constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};
/// With their hours east of UTC: those of RFC 2822, and common others that mean one zone only. BST and IST do not.
constexpr std::array<std::pair<std::string_view, int>, 28> kZones{
    {{"z", 0},     {"ut", 0},   {"utc", 0},  {"gmt", 0},   {"est", -5},  {"edt", -4},  {"cst", -6},
     {"cdt", -5},  {"mst", -7}, {"mdt", -6}, {"pst", -8},  {"pdt", -7},  {"akst", -9}, {"akdt", -8},
     {"hst", -10}, {"wet", 0},  {"west", 1}, {"cet", 1},   {"cest", 2},  {"eet", 2},   {"eest", 3},
     {"hkt", 8},   {"jst", 9},  {"kst", 9},  {"aest", 10}, {"aedt", 11}, {"nzst", 12}, {"nzdt", 13}}};

std::chrono::year_month_day date_of(int year, int month, int day) { return std::chrono::year(year) / month / day; }

std::int64_t start_of(std::chrono::year_month_day date) {
  return std::int64_t{std::chrono::sys_days(date).time_since_epoch().count()} * kSecondsPerDay;
}

/// Takes the fields of a time off the front of a text. After a mistake it goes on, and `finish` gives nothing.
class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : rest_(text) {}

  /// `2024-01-31`, `20240131`, `2024-01-31T10:30`, `2024-01-31 10:30:00.25+01:00`.
  std::optional<WrittenTime> iso_8601() && {
    time_.year = field(4, 9999);
    const bool dashes = skip('-');
    time_.month = field(2, 12);
    expect(skip('-') == dashes);
    time_.day = field(2, 31);
    if (skip('T') || skip('t') || skip(' ')) {
      time_of_day(field(2, 24));
      skip(' ');
    }
    // Only UTC has a name here: in such data, CST is as likely to be China's.
    if (!offset() && !skip('Z') && !skip('z') && (rest_ == "UTC" || rest_ == "GMT")) rest_ = {};
    return finish();
  }

  /// `Tue, 7 Jul 2020 08:00:00 +0200 (CEST)`. The weekday, the seconds, the zone and the whole time may be left out.
  std::optional<WrittenTime> rfc_2822() && {
    if (!at_digit()) {
      name_among(kWeekdays);
      skip(',');
      skip_spaces();
    }
    time_.day = short_field(31);
    expect(skip_spaces());
    if (!valid_) return std::nullopt;
    time_.month = name_among(kMonths) + 1;
    expect(skip_spaces());
    time_.year = field(2, 99);
    if (at_digit()) {
      time_.year = 100 * time_.year + field(2, 99);
    } else {
      time_.year += time_.year < 50 ? 2000 : 1900;
      expect(!rest_.empty());  // `12 May 19` could as well be of 2012
    }
    if (skip_spaces()) {
      const int hours = short_field(23);
      expect(rest_.starts_with(':'));
      time_of_day(hours);
      skip_spaces();
      if (!rest_.empty() && !offset()) named_zone();
      skip_spaces();
      if (rest_.starts_with('(') && rest_.ends_with(')')) rest_ = {};
    }
    return finish();
  }

  /// `2015` or `2015-03`.
  std::optional<WrittenTime> part() && {
    time_.year = field(4, 9999);
    time_.precision = skip('-') ? Precision::month : Precision::year;
    if (time_.precision == Precision::month) time_.month = field(2, 12);
    return finish();
  }

  /// The start of the day that is nearest to any `dddd-dd-dd`. A later text never gets an earlier day.
  std::int64_t nearest_day() && {
    const int year = field(4, 9999);
    skip('-');
    const int month = field(2, 99);
    skip('-');
    const int day = field(2, 99);
    if (month == 0) return start_of(date_of(year, 1, 1));
    if (month > 12) return start_of(date_of(year, 12, 31));
    const auto days = static_cast<unsigned>((std::chrono::year(year) / month / std::chrono::last).day());
    return start_of(date_of(year, month, std::clamp(day, 1, static_cast<int>(days))));
  }

 private:
  void expect(bool condition) { valid_ = valid_ && condition; }
  [[nodiscard]] bool at_digit() const { return !rest_.empty() && is_digit(rest_.front()); }

  bool skip(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool skip_spaces() {
    const std::size_t before = rest_.size();
    while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
    return rest_.size() < before;
  }

  int digit() {
    const int value = rest_.front() - '0';
    rest_.remove_prefix(1);
    return value;
  }

  int field(int digits, int most) {
    int value = 0;
    for (; digits > 0 && at_digit(); --digits) value = 10 * value + digit();
    expect(digits == 0 && value <= most);
    return value;
  }

  /// Of one digit or two.
  int short_field(int most) { return field(rest_.size() > 1 && is_digit(rest_[1]) ? 2 : 1, most); }

  std::string word() {
    const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
    const std::string_view letters(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
    rest_.remove_prefix(letters.size());
    return ascii_lower(letters);
  }

  /// A name may be cut to three letters or more.
  template <class Names>
  int name_among(const Names& names) {
    const std::string given = word();
    const auto found = std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(given); });
    expect(given.size() >= 3 && found != names.end());
    return static_cast<int>(found - names.begin());
  }

  void time_of_day(int hours) {
    time_.precision = Precision::time_of_day;
    int seconds = 3600 * hours;
    if (skip(':') || at_digit()) seconds += 60 * field(2, 59);
    if (skip(':') || at_digit()) {
      seconds += field(2, 60);
      if (skip('.') || skip(',')) fraction();
    }
    expect(seconds <= kSecondsPerDay);
    time_.instant.seconds += seconds;
  }

  void fraction() {
    expect(at_digit());
    for (std::uint64_t place = 100'000'000'000'000'000; at_digit(); place /= 10)
      time_.instant.attoseconds += place * static_cast<std::uint64_t>(digit());
  }

  /// `+01`, `+0100` or `+01:00`.
  bool offset() {
    const bool east = skip('+');
    if (!east && !skip('-')) return false;
    int seconds = 3600 * field(2, 23);
    if (skip(':') || at_digit()) seconds += 60 * field(2, 59);
    time_.instant.seconds += east ? -seconds : seconds;
    return true;
  }

  void named_zone() {
    const std::string given = word();
    const auto* zone = std::ranges::find(kZones, given, &std::pair<std::string_view, int>::first);
    expect(zone != kZones.end());
    if (zone != kZones.end()) time_.instant.seconds -= std::int64_t{3600} * zone->second;
  }

  std::optional<WrittenTime> finish() {
    const std::chrono::year_month_day date = date_of(time_.year, time_.month, time_.day);
    if (!valid_ || !rest_.empty() || !date.ok()) return std::nullopt;
    time_.instant.seconds += start_of(date);
    return time_;
  }

  std::string_view rest_;
  WrittenTime time_;
  bool valid_ = true;
};

/// What `strptime` leaves in a field that its format does not have.
constexpr int kNotGiven = INT_MIN;

std::string iso_spelling(const std::tm& fields) {
  std::string text = fmt::format("{:04}", fields.tm_year + 1900);
  if (fields.tm_mon == kNotGiven) return text;
  text += fmt::format("-{:02}", fields.tm_mon + 1);
  if (fields.tm_mday == 0) return text;
  text += fmt::format("-{:02}", fields.tm_mday);
  if (fields.tm_hour == kNotGiven) return text;
  text += fmt::format("T{:02}:{:02}:{:02}", fields.tm_hour, fields.tm_min, fields.tm_sec);
  if (fields.tm_gmtoff == kNotGiven) return text;
  if (fields.tm_gmtoff == 0) return text + 'Z';
  const long minutes = std::abs(fields.tm_gmtoff) / 60;
  return text + fmt::format("{}{:02}:{:02}", fields.tm_gmtoff < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

}  // namespace

std::optional<WrittenTime> read_time(std::string_view text) {
  constexpr std::size_t shortest = 8;
  if (text.size() < shortest) return std::nullopt;
  if (is_digit(text[0]) && is_digit(text[1]) && is_digit(text[2])) return TimeReader(text).iso_8601();
  // Most text ends here, at the cost of one look.
  const bool may_have_year = text.size() < 80 && std::ranges::any_of(text, is_digit);
  return may_have_year ? TimeReader(text).rfc_2822() : std::nullopt;
}

std::optional<WrittenTime> read_time_or_part(std::string_view text) {
  return text.size() == 4 || text.size() == 7 ? TimeReader(text).part() : read_time(text);
}

std::weak_ordering compare_times(const WrittenTime& one, const WrittenTime& other) {
  const auto either_is = [&](Precision precision) {
    return one.precision == precision || other.precision == precision;
  };
  if (either_is(Precision::year)) return one.year <=> other.year;
  if (either_is(Precision::month)) return std::tie(one.year, one.month) <=> std::tie(other.year, other.month);
  if (either_is(Precision::day))
    return std::tie(one.year, one.month, one.day) <=> std::tie(other.year, other.month, other.day);
  return one.instant <=> other.instant;
}

Instant place_in_time(std::string_view text) {
  const std::optional<WrittenTime> time = read_time(text);
  return time ? time->instant : Instant{TimeReader(text).nearest_day()};
}

bool looks_like_a_date(std::string_view text) {
  static const RE2 shapes([] {
    const std::string month = R"((?:0?[1-9]|1[0-2]))";
    const std::string name = R"((?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?)";
    const std::array forms{std::string(R"(\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d|\d\d?[-./]\d\d?[-./]\d{4})"),
                           std::string(R"(\d{4}[-./:]\d\d?[-./:]\d\d?)"),
                           std::string(R"((?:19|20)\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d(?:[0-5]\d(?:\.\d+)?)?Z?)"),
                           R"((?:19|20)\d\d[-/])" + month,
                           month + R"([-/](?:19|20)\d\d)",
                           R"(\d\d?\.?[- /]?)" + name + R"([- /]?\d\d(?:\d\d)?)",
                           name + R"( +(?:\d\d?,? (?:.* )?)?\d{4})",
                           R"((?:19|20)\d\d )" + name + "(?:-.*)?"};
    return fmt::format("(?i)(?:[a-z]{{3,9}},? )?(?:{})(?:[ T,].*)?", fmt::join(forms, "|"));
  }());
  // Most text is told apart without the pattern.
  const auto is_mark = [](char c) { return c == '/' || c == '-' || c == '.' || c == ':' || c == ' '; };
  if (text.size() < 6 || text.size() >= 80) return false;
  return (is_digit(text.front()) || std::ranges::any_of(text, is_mark)) && RE2::FullMatch(text, shapes);
}

std::optional<std::string> parse_time(std::string_view text, const std::string& format) {
  static auto* const english = newlocale(LC_ALL_MASK, "C", nullptr);
  std::tm fields{};
  fields.tm_year = fields.tm_mon = fields.tm_hour = kNotGiven;
  fields.tm_gmtoff = kNotGiven;
  const std::string terminated(text);
  const char* rest = strptime_l(terminated.c_str(), format.c_str(), &fields, english);
  if (rest == nullptr || *rest != '\0' || fields.tm_year == kNotGiven) return std::nullopt;
  if (fields.tm_zone != nullptr) {  // `%s` gives the time in this host's zone
    const long offset = fields.tm_gmtoff;
    const std::time_t seconds = timegm(&fields) - offset;
    gmtime_r(&seconds, &fields);
  }
  std::string spelling = iso_spelling(fields);
  // To `%Y`, the 19 of `11/30/19` is the year 19.
  if (spelling.starts_with('0') && text.find(spelling.substr(0, 4)) == std::string_view::npos) return std::nullopt;
  return read_time_or_part(spelling) ? std::optional(std::move(spelling)) : std::nullopt;
}

std::string format_time(double seconds) {
  if (!(std::abs(seconds) < 2.5e11)) return format_number(seconds);  // beyond the year 9999
  const std::chrono::sys_time<std::chrono::milliseconds> time(std::chrono::milliseconds(std::llround(seconds * 1000)));
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  const auto millis = clock.subseconds().count();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(),
                     millis == 0 ? "" : fmt::format(".{:03}", millis));
}

void TimeRange::add(std::string_view text) {
  const Instant instant = place_in_time(text);
  const bool is_first = is_empty() || std::tie(instant, text) < std::tie(first_instant_, first_);
  const bool is_last = is_empty() || std::tie(instant, text) > std::tie(last_instant_, last_);
  if (is_first) {
    first_ = text;
    first_instant_ = instant;
  }
  if (is_last) {
    last_ = text;
    last_instant_ = instant;
  }
}

void TimeRange::merge(const TimeRange& other) {
  if (other.is_empty()) return;
  add(other.first_);
  add(other.last_);
}

}  // namespace statsreduce
