#pragma once

#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "statsreduce/render.hpp"

namespace statsreduce {

/// Not under mpirun, which gives each rank a terminal of its own even when the job's output goes to a file.
bool is_terminal(int descriptor);

/// Writes to standard output. A failed write is an `Error`; a closed pipe ends the program quietly.
void print(std::string_view text);

/// `statsreduce: text` and a line end, with control characters made harmless.
std::string as_message(std::string_view text);

std::optional<Format> format_named(std::string_view word);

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
  bool has_format = false;           ///< The user chose one.
  bool takes_typed_formats = false;  ///< JSON Lines and Parquet. Set it before `declare`.
};

}  // namespace statsreduce
