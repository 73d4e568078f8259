#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cli/launch.hpp"

namespace statsreduce {

bool is_terminal(int descriptor) { return isatty(descriptor) != 0 && find_launch().kind != Launch::Kind::mpi; }

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  if (errno == EPIPE) std::_Exit(0);
  fail(Fault::input, "standard output: cannot write: {}", last_system_error());
}

std::string as_message(std::string_view text) { return "statsreduce: " + printable_lines(text) + '\n'; }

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
    options.each("--format", "FORMAT", "table (the default), json or csv", [this](const std::string& word) {
      const std::map<std::string, Format> formats_by_name{
          {"table", Format::table}, {"json", Format::json}, {"csv", Format::csv}};
      const auto named = formats_by_name.find(word);
      if (named == formats_by_name.end()) fail(Fault::usage, "--format takes table, json or csv, not {}", quote(word));
      style.format = named->second;
    });
  }
  options.flag("-q,--quiet", "Show no progress and no closing summary", quiet);
}

void Console::note(std::string_view text) const {
  if (!quiet) warn(text);
}

void Console::warn(std::string_view text) { fmt::print(stderr, "{}", as_message(text)); }

}  // namespace statsreduce
