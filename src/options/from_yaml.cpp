#include "options/from_yaml.hpp"

#include <algorithm>

#include "statsreduce/error.hpp"

namespace statsreduce {
namespace {

using Uses = std::vector<std::vector<std::string>>;

/// `[0.9, price]`, or a list of those.
Uses uses_of_several_words(const Option& option, const Yaml& value) {
  const std::vector<Yaml> items = value.items();
  const bool is_one_use = items.empty() || items.front().is_text();
  Uses uses;
  for (const Yaml& use : is_one_use ? std::vector{value} : items) {
    uses.push_back(use.texts());
    if (std::ssize(uses.back()) != option.words)
      use.refuse(
          fmt::format("{} takes a list of {} items: {}", option.long_name().substr(2), option.words, option.value));
  }
  return uses;
}

/// The words of each use of the option that the value stands for.
Uses uses_of(const Option& option, const Yaml& value) {
  if (option.words == 0) return Uses(!value.given() || value.flag() ? 1 : 0);
  if (option.words > 1) return uses_of_several_words(option, value);
  if (!value.given() && option.needs_value) value.refuse(fmt::format("{} needs a value", option.long_name().substr(2)));
  Uses uses;
  if (value.is_map() && option.value.find('=') != std::string::npos) {
    for (const auto& [key, text] : value.entries()) uses.push_back({key + '=' + text.text()});
  } else {
    for (const std::string& word : value.texts()) uses.push_back({word});
  }
  return uses;
}

}  // namespace

void set_from_yaml(const Options& options, const Yaml& mapping, std::string_view callers_key) {
  std::vector<std::string> keys{std::string(callers_key)};
  for (const Option& option : options.all) keys.push_back(option.long_name().substr(2));
  mapping.allow_keys({keys.begin(), keys.end()});
  for (const auto& [key, value] : mapping.entries()) {
    if (key == callers_key) continue;
    const Option& option = *std::ranges::find(options.all, "--" + key, &Option::long_name);
    if (option.unset) option.unset();
    for (const std::vector<std::string>& words : uses_of(option, value)) {
      try {
        option.set(words);
      } catch (const Error& error) {
        const std::string_view message = error.what();
        value.refuse(message.substr(message.starts_with("--") ? 2 : 0));  // a key has no dashes
      }
    }
  }
}

}  // namespace statsreduce
