#include "cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <condition_variable>

#include "base/clock.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"

namespace statsreduce {
namespace {

std::string format_duration(double seconds) {
  const auto whole = static_cast<std::uint64_t>(seconds);
  return whole >= 3600 ? fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60)
                       : fmt::format("{}:{:02}", whole / 60, whole % 60);
}

std::string progress_line(const Progress& progress, double seconds, bool with_bar) {
  const auto done = static_cast<double>(progress.bytes_read);
  const auto planned = static_cast<double>(progress.bytes_planned);
  const std::string rate = format_bytes(done / seconds) + "/s";
  if (planned == 0 || done == 0) return fmt::format("{} read, {}", format_bytes(done), rate);
  const double fraction = std::min(done / planned, 1.0);
  const std::string filled = bar(fraction, 20);
  return fmt::format("{}{:3.0f}%  {} of {}, {}, {} left",
                     with_bar ? "▕" + filled + std::string(20 - display_width(filled), ' ') + "▏" : "", 100 * fraction,
                     format_bytes(std::min(done, planned)), format_bytes(planned), rate,
                     format_duration(seconds * (1 / fraction - 1)));
}

}  // namespace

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

}  // namespace statsreduce
