#include "xpath/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "base/value.hpp"

namespace statsreduce {
namespace {

/// The options under which a text would be a number, each with that number.
std::vector<std::string> ways_to_read(std::string_view value) {
  constexpr std::array marks{",", "", ".", " ", "'", "\u00A0", "\u202F", "\u2019"};
  std::vector<std::string> ways;
  std::vector<Number> meanings;
  if (value.empty() || !is_digit(value.back())) return ways;
  for (const std::string mark : marks) {
    for (const bool decimal_comma : {false, true}) {
      if (mark == (decimal_comma ? "," : ".")) continue;
      const std::optional<Number> number = NumberRule{decimal_comma, false, mark}.read(value);
      if (!number || std::ranges::find(meanings, *number) != meanings.end()) continue;
      meanings.push_back(*number);
      std::string options = decimal_comma ? "--decimal-comma" : "";
      if (!mark.empty()) options += fmt::format("{}--thousands {}", decimal_comma ? " " : "", shell_word(mark));
      ways.push_back(fmt::format("{} if it means {}", options.empty() ? "no option" : options, number->text()));
    }
  }
  return ways;
}

/// The `$` of `$1,200.00`, or nothing.
std::string_view currency_sign_of(std::string_view value) {
  for (const std::string_view sign : {"$", "€", "£", "¥", "₹"}) {
    const std::size_t at = value.find(sign);
    if (at != std::string_view::npos && !ways_to_read(trim(std::string(value).erase(at, sign.size()))).empty())
      return sign;
  }
  return {};
}

bool is_date_in_other_format(std::string_view value) {
  return parse_value(value).kind != ValueKind::date && looks_like_a_date(value) && !read_time_or_part(value);
}

std::string parse_date_advice(std::string_view value, std::string_view where) {
  const std::string formats = formats_that_fit(value);
  if (!formats.empty()) return fmt::format("Write parse-date({}, FORMAT) in its place, with {}", where, formats);
  return fmt::format(R"(Write parse-date({0}, FORMAT) in its place, with a FORMAT of strptime's such as "%m/%d/%Y", )"
                     R"(or extract({0}, "\d{{4}}") for its year)",
                     where);
}

}  // namespace

std::string formats_that_fit(std::string_view value) {
  constexpr std::array dates{"%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d/%m/%y", "%Y/%m/%d", "%d.%m.%Y",  "%d.%m.%y",
                             "%Y.%m.%d", "%m-%d-%Y", "%d-%m-%Y", "%Y-%m-%d", "%Y:%m:%d", "%b %d, %Y", "%b %d %Y",
                             "%d-%b-%Y", "%d-%b-%y", "%Y %b %d", "%Y %b",    "%b %Y",    "%m/%Y",     "%Y/%m"};
  constexpr std::array times{"", " %H:%M", " %H:%M:%S", " %H:%M:%S %z", " %I:%M %p", " %I:%M:%S %p"};
  std::vector<std::string> fitting;
  const auto try_format = [&](const std::string& format) {
    if (const std::optional<std::string> meaning = parse_time(value, format))
      fitting.push_back(fmt::format(R"("{}" if it means {})", format, *meaning));
  };
  for (const std::string date : dates) {
    for (const char* time : times) try_format(date + time);
  }
  // Without marks between the fields, strptime would also take fewer digits for each.
  if (value.size() >= 14 && is_all_digits(value.substr(0, 14))) {
    for (const char* format : {"%Y%m%d%H%M%S", "%Y%m%d%H%M%S %z", "%Y%m%d%H%M%S.0"}) try_format(format);
  }
  return fmt::format("{}", fmt::join(fitting, ", or "));
}

bool could_be_read(std::string_view value) {
  return std::ranges::any_of(value, is_digit) &&
         (is_date_in_other_format(value) || !currency_sign_of(value).empty() ||
          (parse_value(value).kind != ValueKind::number && !ways_to_read(value).empty()));
}

std::string advice_for(std::string_view value, std::string_view where) {
  if (const std::vector<std::string> ways = ways_to_read(value); !ways.empty())
    return fmt::format("Add {}", fmt::join(ways, ", or "));
  if (const std::string_view sign = currency_sign_of(value); !sign.empty())
    return fmt::format(R"(Write translate({}, "{}", "") in its place)", where, sign);
  if (read_time_or_part(value)) {
    return fmt::format(R"(It is a time: compare it with a date in quotes, such as "2015" or "2015-03-01", or )"
                       "calculate with seconds({})",
                       where);
  }
  if (is_date_in_other_format(value)) return parse_date_advice(value, where);
  return "Add --skip-non-numeric to leave such values out";
}

void refuse_value(Wanted wanted, std::string_view value, std::string_view where) {
  if (wanted == Wanted::number || wanted == Wanted::comparable || wanted == Wanted::extreme)
    fail(Fault::usage, "{} has the value {}, which is not a number. {}", where, quote(value), advice_for(value, where));
  std::string advice = parse_date_advice(value, where);
  if (is_all_digits(value) && !is_date_in_other_format(value)) {
    advice += wanted == Wanted::seconds ? fmt::format("; or number({}) if it counts seconds", where)
                                        : R"(; the FORMAT is "%s" if it counts seconds)";
  } else if (!is_date_in_other_format(value)) {
    advice += "; or, if it is no date, add --skip-non-numeric to leave such values out";
  }
  fail(Fault::usage, "{} has the value {}, which is not a time in ISO 8601 or RFC 2822. {}", where, quote(value),
       advice);
}

void refuse_mixed_extremes(std::string_view date, std::string_view where) {
  fail(Fault::usage,
       R"({0} has numbers, and dates such as {1}. For the dates, write extract({0}, "^.+[-:].+$") in its place; for )"
       "the numbers, add --skip-non-numeric",
       where, quote(date));
}

}  // namespace statsreduce
