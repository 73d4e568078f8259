#include <fmt/core.h>

#include <cstdlib>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/launch.hpp"
#include "cli/mpi_transport.hpp"
#include "cli/out_of_memory.hpp"
#include "cli/signals.hpp"

namespace statsreduce {
namespace {

Commands all_commands() {
  Commands commands;
  for (const auto make :
       {sketch_command, describe_command, query_command, extract_command, stats_command, validate_command,
        compare_command, report_command, sample_command, stream_command, plan_command, generate_command}) {
    commands.push_back(make());
  }
  return commands;
}

int run(std::span<char*> arguments, const Launch& launch, Transport& transport) {
  const Commands commands = all_commands();
  Command* command = nullptr;
  std::string printed;
  agree(transport, [&] { command = parse_arguments(commands, arguments, printed); });
  if (command == nullptr) {
    if (transport.rank() == 0) print(printed);
    return 0;
  }
  // Each copy would do the whole job, or take its own part of the input for all of it.
  if (const std::string why = launch.why_unconnected(transport.size()); !why.empty()) {
    if (launch.speaks()) Console::warn(why);
    return static_cast<int>(Fault::usage);
  }
  if (transport.rank() != 0) discard_copy_of_standard_input();
  return command->run(transport);
}

/// Catches inside the scope of MPI, because a rank that just returned would leave the others waiting for ever.
int run_and_report(std::span<char*> arguments, const Launch& launch, Transport& transport,
                   LaunchedTransport* launched) {
  int status = static_cast<int>(Fault::input);
  std::string message;
  try {
    return run(arguments, launch, transport);
  } catch (const AgreedError& error) {
    if (transport.rank() == 0) Console::warn(error.what());
    return transport.rank() == 0 ? static_cast<int>(error.fault()) : 0;
  } catch (const Error& error) {
    status = static_cast<int>(error.fault());
    message = error.what();
  } catch (const std::exception& error) {
    message = is_lack_of_memory(error) ? kOutOfMemory : error.what();
  }
  if (launched != nullptr && transport.size() > 1)
    launched->abort(status, as_message(fmt::format("rank {} on {}: {}", transport.rank(), transport.host(), message)));
  Console::warn(message);
  return status;
}

}  // namespace
}  // namespace statsreduce

int main(int count, char** arguments) {
  using namespace statsreduce;
  const Launch launch = find_launch();
  const std::unique_ptr<LaunchedTransport> launched = launch.kind == Launch::Kind::mpi ? start_mpi() : nullptr;
  Transport alone;
  Transport& transport = launched ? *launched : alone;
  handle_signals(transport);
  return run_and_report({arguments, static_cast<std::size_t>(count)}, launch, transport, launched.get());
}
