#include "cli/signals.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "base/text.hpp"
#include "cli/progress.hpp"

namespace statsreduce {
namespace {

// Made before the handler is installed, which may only write it.
std::string termination_message;
bool speaks_for_the_job = true;

void on_termination(int signal, siginfo_t* sender, void* /*context*/) {
  const auto say = [](std::string_view text) { std::ignore = write(STDERR_FILENO, text.data(), text.size()); };
  // A launcher signals every rank, and one message is enough.
  if (speaks_for_the_job || sender->si_pid != getppid()) {
    say(termination_message);
    say(signal == SIGBUS ? "SIGBUS" : "SIGTERM");
    const char* file = process_progress().file;
    if (file != nullptr && std::ranges::none_of(std::string_view(file), [](unsigned char c) { return c < ' '; })) {
      say(" while reading ");
      say(file);
    }
    say(signal == SIGBUS ? ": a file was cut short, or its disk failed\n" : "; no output file was changed\n");
  }
  _exit(signal == SIGBUS ? static_cast<int>(Fault::input) : 128 + signal);
}

}  // namespace

void handle_signals(const Transport& transport) {
  termination_message =
      fmt::format("statsreduce: rank {} on {} was stopped by ", transport.rank(), printable(transport.host()));
  speaks_for_the_job = transport.rank() == 0;
  std::ignore = process_progress();
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = [](int) { ++process_progress().checkpoint_requests; };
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
