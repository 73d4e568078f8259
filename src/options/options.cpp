#include "options/options.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "base/value.hpp"

namespace statsreduce {

std::string Option::long_name() const {
  const std::size_t dashes = names.find("--");
  const std::size_t first = dashes == std::string::npos ? 0 : dashes;
  return names.substr(first, names.find(',', first) - first);
}

Option& Options::add(std::string names, std::string value, std::string help, int words,
                     std::function<void(Option::Words)> set) {
  return all.emplace_back(Option{std::move(names), std::move(value), std::move(help), words, std::move(set), group});
}

Option& Options::each(std::string names, std::string value, std::string help,
                      std::function<void(const std::string&)> set) {
  return add(std::move(names), std::move(value), std::move(help), 1,
             [set = std::move(set)](Option::Words words) { set(words.front()); });
}

void Options::flag(std::string names, std::string help, bool& target) {
  Option& added = add(std::move(names), "", std::move(help), 0, [&target](Option::Words) { target = true; });
  added.unset = [&target] { target = false; };
  add_writer([&target, name = added.long_name()](std::vector<std::string>& words) {
    if (target) words.push_back(name);
  });
}

void Options::text(std::string names, std::string value, std::string help, std::string& target) {
  const std::string name = Option{names}.long_name();
  each(std::move(names), std::move(value), std::move(help),
       [&target, name, given = false](const std::string& word) mutable {
         if (std::exchange(given, true)) fail(Fault::usage, "{} can be given only once", name);
         target = word;
       });
  write_if_changed(target);
}

Option& Options::list(std::string names, std::string value, std::string help, std::vector<std::string>& target) {
  const bool takes_several = !names.starts_with('-') || value.ends_with("...");
  Option& added = add(std::move(names), std::move(value), std::move(help), takes_several ? Option::kAnyNumber : 1,
                      [&target](Option::Words given) { target.insert(target.end(), given.begin(), given.end()); });
  add_writer([&target, name = added.long_name()](std::vector<std::string>& words) {
    for (const std::string& item : target) words.insert(words.end(), {name, item});
  });
  return added;
}

void Options::remove(const std::vector<std::string_view>& names) {
  std::erase_if(all, [&](const Option& option) { return std::ranges::count(names, option.names) > 0; });
}

std::string Options::as_command_line() const {
  std::vector<std::string> words;
  for (const Writer& write : writers_) write(words);
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

double Options::parse_number(std::string_view option, const std::string& word, Limits<double> limits) {
  const ParsedValue parsed = parse_value(trim(word));
  if (parsed.kind != ValueKind::number || parsed.number < limits.low || parsed.number > limits.high)
    fail(Fault::usage, "{} takes a number from {} to {}, not {}", option, limits.low, limits.high, quote(word));
  return parsed.number;
}

std::uint64_t Options::parse_whole(std::string_view option, const std::string& word, Limits<std::uint64_t> limits) {
  const ParsedValue parsed = parse_value(trim(word));
  const std::optional<Int128> whole =
      parsed.kind == ValueKind::number ? Number::of_text(trim(word), parsed.number).integer() : std::nullopt;
  if (!whole || *whole < limits.low || *whole > limits.high)
    fail(Fault::usage, "{} takes a whole number from {} to {}, not {}", option, limits.low, limits.high, quote(word));
  return static_cast<std::uint64_t>(*whole);
}

}  // namespace statsreduce
