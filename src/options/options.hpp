#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace statsreduce {

/// One option. The command line, its help, the man page, the completion and query files are all made from these.
struct Option {
  using Words = std::span<const std::string>;
  static constexpr int kAnyNumber = -1;

  std::string names;  ///< `-o,--output`; without dashes for the command's own arguments.
  std::string value;  ///< Its placeholder in the help.
  std::string help;
  int words = 1;
  std::function<void(Words)> set;  ///< Called for each use, in the order given.
  std::string group = "Options";
  std::function<void()> unset;  ///< Of a flag, which a query file can turn off again.
  bool needs_value = false;     ///< In a file, the key alone is a mistake. Else it is as if the key were not there.

  /// `--output`.
  [[nodiscard]] std::string long_name() const;
};

/// Options that are bound to their targets: they can set those, and can write them back as a command line.
class Options {
 public:
  template <class Value>
  struct Limits {
    Value low, high;
  };
  /// Appends the words that would set some targets as they now are.
  using Writer = std::function<void(std::vector<std::string>& words)>;

  std::vector<Option> all;
  std::string group = "Options";  ///< Of the options that are added next.

  Option& add(std::string names, std::string value, std::string help, int words,
              std::function<void(Option::Words)> set);
  Option& each(std::string names, std::string value, std::string help, std::function<void(const std::string&)> set);
  /// `add` and `each` need one, if they are to be written back. The others bring their own.
  void add_writer(Writer writer) { writers_.push_back(std::move(writer)); }

  void flag(std::string names, std::string help, bool& target);
  /// May be given once.
  void text(std::string names, std::string value, std::string help, std::string& target);
  Option& list(std::string names, std::string value, std::string help, std::vector<std::string>& target);

  // The target is a number, or an optional one.
  template <class Target>
  void number(const std::string& names, const std::string& value, const std::string& help, Limits<double> limits,
              Target& target) {
    each(names, value, help, [&target, limits, name = Option{names}.long_name()](const std::string& word) {
      target = parse_number(name, word, limits);
    });
    write_if_changed(target);
  }
  template <class Target>
  void whole(const std::string& names, const std::string& value, const std::string& help, Limits<std::uint64_t> limits,
             Target& target) {
    each(names, value, help, [&target, limits, name = Option{names}.long_name()](const std::string& word) {
      using Whole = typename decltype(std::optional(target))::value_type;
      target = static_cast<Whole>(parse_whole(name, word, limits));
    });
    write_if_changed(target);
  }

  /// Takes back common options that a command has no use for.
  void remove(const std::vector<std::string_view>& names);

  /// For each target that has changed since it was declared, quoted for a shell.
  [[nodiscard]] std::string as_command_line() const;

  static double parse_number(std::string_view option, const std::string& word, Limits<double> limits);
  static std::uint64_t parse_whole(std::string_view option, const std::string& word, Limits<std::uint64_t> limits);

 private:
  /// For the option that was added last.
  template <class Target>
  void write_if_changed(const Target& target) {
    add_writer([&target, declared = target, name = all.back().long_name()](std::vector<std::string>& words) {
      if (const std::optional now = target; now && target != declared)
        words.insert(words.end(), {name, fmt::format("{}", *now)});
    });
  }

  std::vector<Writer> writers_;
};

}  // namespace statsreduce
