#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstring>

#include "base/clock.hpp"
#include "base/fail.hpp"
#include "cluster/checkpoint.hpp"
#include "cluster/mpi_transport.hpp"

namespace statsreduce {
namespace {

/// mpirun gives each rank a terminal of its own, even when the job's output goes to a file.
bool is_terminal(int descriptor) { return isatty(descriptor) != 0 && !under_launcher(); }

std::string format_duration(double seconds) {
  const auto whole = static_cast<std::uint64_t>(seconds);
  return whole >= 3600 ? fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60)
                       : fmt::format("{}:{:02}", whole / 60, whole % 60);
}

std::string progress_line(const Progress& progress, double seconds, bool with_bar) {
  const auto done = static_cast<double>(progress.meter.bytes);
  const auto planned = static_cast<double>(progress.planned_bytes);
  const std::string rate = format_bytes(done / seconds) + "/s";
  if (planned == 0 || done == 0) return fmt::format("{} read, {}", format_bytes(done), rate);
  const double fraction = std::min(done / planned, 1.0);
  const std::string filled = bar(fraction, 20);
  return fmt::format("{}{:3.0f}%  {} of {}, {}, {} left",
                     with_bar ? "▕" + filled + std::string(20 - display_width(filled), ' ') + "▏" : "", 100 * fraction,
                     format_bytes(std::min(done, planned)), format_bytes(planned), rate,
                     format_duration(seconds * (1 / fraction - 1)));
}

// Made before the handler is installed, which may only write it.
std::string termination_message;
bool speaks_for_the_job = true;

void on_termination(int signal, siginfo_t* sender, void* /*context*/) {
  const auto say = [](std::string_view text) { std::ignore = write(STDERR_FILENO, text.data(), text.size()); };
  // A launcher signals every rank, and one message is enough.
  if (speaks_for_the_job || sender->si_pid != getppid()) {
    say(termination_message), say(signal == SIGBUS ? "SIGBUS" : "SIGTERM");
    const char* file = process_progress().meter.file;
    if (file != nullptr && std::ranges::none_of(std::string_view(file), [](unsigned char c) { return c < ' '; }))
      say(" while reading "), say(file);
    say(signal == SIGBUS ? ": a file was cut short, or its disk failed\n" : "; no output file was changed\n");
  }
  _exit(signal == SIGBUS ? static_cast<int>(Fault::input) : 128 + signal);
}

}  // namespace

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
      if (word != "table" && word != "json" && word != "csv")
        fail(Fault::usage, "--format takes table, json or csv, not {}", quote(word));
      style.format = word == "table" ? Format::table : word == "json" ? Format::json : Format::csv;
    });
  }
  options.flag("-q,--quiet", "Show no progress and no closing summary", quiet);
}

void Console::note(std::string_view text) const {
  if (!quiet) warn(text);
}

void Console::warn(std::string_view text) { fmt::print(stderr, "{}", as_message(text)); }

ProgressDisplay::ProgressDisplay(const Progress& progress, std::size_t ranks)
    : thread_([&progress, ranks](const std::stop_token& stop) {
        const bool terminal = is_terminal(STDERR_FILENO);
        const auto start = Clock::now();
        std::mutex mutex;
        std::condition_variable_any never;
        std::unique_lock lock(mutex);
        bool shown = false;
        // In a log, lines come after 5 s and then ever more rarely, up to once in five minutes.
        const auto pause = [&] {
          return std::chrono::duration<double>(terminal ? 0.2 : std::clamp(seconds_since(start) / 4, 5.0, 300.0));
        };
        while (!never.wait_for(lock, stop, pause(), [&] { return stop.stop_requested(); })) {
          const std::string line = progress_line(progress, seconds_since(start), terminal);
          shown = true;
          if (terminal) {
            fmt::print(stderr, "\r{}\x1B[K", line);
          } else {
            Console::warn(fmt::format("{} {}{}", format_duration(seconds_since(start)),
                                      ranks > 1 ? fmt::format("rank 0 of {}: ", ranks) : "", trim(line)));
          }
        }
        if (terminal && shown) fmt::print(stderr, "\r\x1B[K");
      }) {}

Progress& process_progress() {
  static Progress progress;
  return progress;
}

void handle_signals(const Transport& transport) {
  termination_message =
      fmt::format("statsreduce: rank {} on {} was stopped by ", transport.rank(), printable(transport.host()));
  speaks_for_the_job = transport.rank() == 0;
  std::ignore = process_progress();
  std::ignore = checkpoint_requests();
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = [](int) { ++checkpoint_requests(); };
  sigaction(SIGUSR1, &action, nullptr);
  action.sa_handler = SIG_IGN;  // so that a write fails, and we can say where
  sigaction(SIGXFSZ, &action, nullptr);
  sigaction(SIGPIPE, &action, nullptr);
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = on_termination;
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGBUS, &action, nullptr);  // from a mapped file
}

}  // namespace statsreduce
