#include <charconv>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "base/value.hpp"
#include "cli/command.hpp"

namespace statsreduce {
namespace {

std::string long_name(const std::string& names) {
  const std::size_t first = names.find("--") == std::string::npos ? 0 : names.find("--");
  return names.substr(first, names.find(',', first) - first);
}

}  // namespace

void declare_confidence(Options& options, double& confidence) {
  options.number("--confidence", "P", "Of the intervals (default 0.95)", 0.5, 0.999999,
                 [&confidence](double p) { confidence = p; });
}

void declare_number_rule(Options& options, bool& decimal_comma, std::string& thousands, bool& skip_non_numeric) {
  options.flag("--decimal-comma", "Read 37,77 as a number", decimal_comma);
  options.text("--thousands", "CHAR", "The mark between groups of digits, as in 1,234.5", thousands);
  options.flag("--skip-non-numeric", "Leave out, and count, text where a number or a time is wanted", skip_non_numeric);
}

void Options::each(std::string names, std::string value, std::string help,
                   std::function<void(const std::string&)> set) {
  add(std::move(names), std::move(value), std::move(help), 1,
      [set = std::move(set)](Option::Words words) { set(words.front()); });
}

void Options::remove(const std::vector<std::string_view>& names) {
  std::erase_if(all, [&](const Option& option) { return std::ranges::count(names, option.names) > 0; });
}

void Options::flag(std::string names, std::string help, bool& target) {
  add(std::move(names), "", std::move(help), 0, [&target](Option::Words) { target = true; });
}

void Options::text(const std::string& names, std::string value, std::string help, std::string& target) {
  each(names, std::move(value), std::move(help),
       [&target, name = long_name(names), given = false](const std::string& word) mutable {
         if (std::exchange(given, true)) fail(Fault::usage, "{} can be given only once", name);
         target = word;
       });
}

void Options::list(std::string names, std::string value, std::string help, std::vector<std::string>& target) {
  const int words = names.starts_with('-') ? 1 : Option::kAnyNumber;
  add(std::move(names), std::move(value), std::move(help), words,
      [&target](Option::Words given) { target.insert(target.end(), given.begin(), given.end()); });
}

void Options::number(const std::string& names, std::string value, std::string help, double low, double high,
                     std::function<void(double)> set) {
  each(names, std::move(value), std::move(help),
       [=, name = long_name(names), set = std::move(set)](const std::string& word) {
         const Reading reading = read_value(word);
         if (reading.kind != ValueKind::number || reading.number < low || reading.number > high) {
           fail(Fault::usage, "{} takes a number from {} to {}, not {}", name, low, high, quote(word));
         }
         set(reading.number);
       });
}

void Options::whole(const std::string& names, std::string value, std::string help, std::uint64_t low,
                    std::uint64_t high, std::function<void(std::uint64_t)> set) {
  each(names, std::move(value), std::move(help),
       [=, name = long_name(names), set = std::move(set)](const std::string& word) {
         std::uint64_t number = 0;
         const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
         if (error != std::errc() || *end != '\0' || number < low || number > high) {
           fail(Fault::usage, "{} takes a whole number from {} to {}, not {}", name, low, high, quote(word));
         }
         set(number);
       });
}

}  // namespace statsreduce
