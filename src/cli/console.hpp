#pragma once

#include <string>
#include <string_view>
#include <thread>

#include "cli/command.hpp"
#include "cluster/job.hpp"
#include "output/style.hpp"

namespace statsreduce {

/// Writes to standard output. A failed write is an `Error`; a closed pipe ends the program quietly.
void print(std::string_view text);

/// `statsreduce: text` and a line end, with control characters made harmless.
std::string as_message(std::string_view text);

/// Results and messages, as the user asked for them.
class Console {
 public:
  Console();
  void declare(Options& options, bool formats = true);

  /// To standard error, unless quiet.
  void note(std::string_view text) const;
  /// To standard error, whatever was asked.
  static void warn(std::string_view text);

  Style style;
  bool quiet = false;
};

/// Shows how far this rank is, for as long as it lives: a bar on a terminal, and else a line now and then.
class ProgressDisplay {
 public:
  ProgressDisplay(const Progress& progress, std::size_t ranks);

 private:
  std::jthread thread_;
};

/// SIGUSR1 asks for a checkpoint; SIGTERM ends the job with a message that names the rank, host and file.
void handle_signals(const Transport& transport);

/// The progress that the signal handlers see.
Progress& process_progress();

}  // namespace statsreduce
