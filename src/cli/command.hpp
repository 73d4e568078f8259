#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cluster/transport.hpp"

namespace statsreduce {

/// One option, from which the parser, the help, the man page and the completion are all made.
struct Option {
  using Words = std::span<const std::string>;
  static constexpr int kAnyNumber = -1;

  std::string names;  ///< `-o,--output`; without dashes for the command's own arguments.
  std::string value;  ///< Its placeholder in the help.
  std::string help;
  int words = 1;
  std::function<void(Words)> set;  ///< Called for each use, in the order of the command line.
  std::string group = "Options";
};

class Options {
 public:
  std::vector<Option> all;
  std::string group = "Options";  ///< Of the options that are added next.

  void add(std::string names, std::string value, std::string help, int words, std::function<void(Option::Words)> set) {
    all.push_back({std::move(names), std::move(value), std::move(help), words, std::move(set), group});
  }
  /// Takes back shared options that a command has no use for.
  void remove(const std::vector<std::string_view>& names);
  void each(std::string names, std::string value, std::string help, std::function<void(const std::string&)> set);
  void flag(std::string names, std::string help, bool& target);
  /// May be given once.
  void text(const std::string& names, std::string value, std::string help, std::string& target);
  void list(std::string names, std::string value, std::string help, std::vector<std::string>& target);
  void number(const std::string& names, std::string value, std::string help, double low, double high,
              std::function<void(double)> set);
  void whole(const std::string& names, std::string value, std::string help, std::uint64_t low, std::uint64_t high,
             std::function<void(std::uint64_t)> set);
};

void declare_confidence(Options& options, double& confidence);
void declare_number_rule(Options& options, bool& decimal_comma, std::string& thousands, bool& skip_non_numeric);

class Command {
 public:
  struct About {
    std::string name, summary;
    std::vector<std::string> examples;
  };

  virtual ~Command() = default;
  [[nodiscard]] virtual About about() const = 0;
  virtual void declare(Options& options) = 0;
  /// On every rank. Returns the exit status.
  virtual int run(Transport& transport) = 0;
};

using Commands = std::vector<std::unique_ptr<Command>>;

std::unique_ptr<Command> sketch_command();
std::unique_ptr<Command> query_command();
std::unique_ptr<Command> describe_command();
std::unique_ptr<Command> stats_command();
std::unique_ptr<Command> validate_command();
std::unique_ptr<Command> compare_command();
std::unique_ptr<Command> report_command();
std::unique_ptr<Command> sample_command();
std::unique_ptr<Command> stream_command();
std::unique_ptr<Command> plan_command();
std::unique_ptr<Command> generate_command();

/// The command that the arguments choose, with its options set. Null if `printed`, such as the help, is all they ask.
Command* parse_arguments(const Commands& commands, std::span<char*> arguments, std::string& printed);

std::string man_page(const Commands& commands);
std::string bash_completion(const Commands& commands);

}  // namespace statsreduce
