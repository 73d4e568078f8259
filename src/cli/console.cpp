#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cli/launch.hpp"
#include "options/query_options.hpp"

namespace statsreduce {

bool is_terminal(int descriptor) { return isatty(descriptor) != 0 && find_launch().kind != Launch::Kind::mpi; }

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  if (errno == EPIPE) std::_Exit(0);
  fail(Fault::input, "standard output: cannot write: {}", last_system_error());
}

std::string as_message(std::string_view text) { return "statsreduce: " + printable_lines(text) + '\n'; }

std::optional<Format> format_named(std::string_view word) {
  static const std::map<std::string_view, Format> formats{{"table", Format::table},
                                                          {"json", Format::json},
                                                          {"csv", Format::csv},
                                                          {"jsonl", Format::jsonl},
                                                          {"parquet", Format::parquet}};
  const auto named = formats.find(word);
  return named != formats.end() ? std::optional(named->second) : std::nullopt;
}

Console::Console() {
  if (winsize size{}; is_terminal(STDOUT_FILENO)) {
    style.width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
    const auto is = [](const char* name, const auto& test) {
      return std::getenv(name) != nullptr && test(std::string_view(std::getenv(name)));
    };
    style.colour = !is("NO_COLOR", [](std::string_view value) { return !value.empty(); }) &&
                   !is("TERM", [](std::string_view value) { return value == "dumb"; });
    style.terminal = true;
  }
  if (const char* columns = std::getenv("COLUMNS"); columns != nullptr && std::strtoul(columns, nullptr, 10) > 0)
    style.width = std::strtoul(columns, nullptr, 10);
}

void Console::declare(Options& options, bool formats) {
  options.group = "Output";
  if (formats) {
    const std::string names = takes_typed_formats ? "table, json, csv, jsonl or parquet" : "table, json or csv";
    options.each("--format", "FORMAT", names + " (default table)", [this, names](const std::string& word) {
      const std::optional<Format> named = format_named(word);
      const bool is_typed = named == Format::jsonl || named == Format::parquet;
      if (!named || (is_typed && !takes_typed_formats))
        fail(Fault::usage, "--format takes {}, not {}", names, quote(word));
      style.format = *named;
      has_format = true;
    });
    declare_verbatim(options, style.verbatim);
  }
  options.flag("-q,--quiet", "Show no progress and no closing summary", quiet);
}

void Console::note(std::string_view text) const {
  if (!quiet) warn(text);
}

void Console::warn(std::string_view text) { fmt::print(stderr, "{}", as_message(text)); }

}  // namespace statsreduce
