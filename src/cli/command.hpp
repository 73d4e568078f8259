#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "options/options.hpp"
#include "statsreduce/transport.hpp"

namespace statsreduce {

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
std::unique_ptr<Command> extract_command();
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
