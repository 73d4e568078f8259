#include <fmt/core.h>

#include <cstdlib>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "cluster/mpi_transport.hpp"

namespace statsreduce {
namespace {

Commands all_commands() {
  Commands commands;
  for (const auto make :
       {sketch_command, describe_command, query_command, stats_command, validate_command, compare_command,
        report_command, sample_command, stream_command, plan_command, generate_command}) {
    commands.push_back(make());
  }
  return commands;
}

long number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
}

/// Plain srun starts copies that cannot talk, and each would do the whole job. So do the launchers that speak only PMI:
/// `srun --mpi=pmi2`, and MPICH's mpiexec.
bool is_unconnected_copy() {
  return (number_in("SLURM_STEP_NUM_TASKS") > 1 || number_in("PMI_SIZE") > 1) && !under_launcher();
}

int run(std::span<char*> arguments, Transport& transport) {
  const Commands commands = all_commands();
  Command* command = nullptr;
  std::string printed;
  agree(transport, [&] { command = parse_arguments(commands, arguments, printed); });
  if (command != nullptr) return command->run(transport);
  if (transport.rank() == 0) print(printed);
  return 0;
}

/// Catches inside the scope of MPI, because a rank that just returned would leave the others waiting for ever.
int run_and_report(std::span<char*> arguments, Transport& transport, LaunchedTransport* launched) {
  int status = static_cast<int>(Fault::input);
  std::string message;
  try {
    return run(arguments, transport);
  } catch (const AgreedError& error) {
    if (transport.rank() == 0) Console::warn(error.what());
    return transport.rank() == 0 ? static_cast<int>(error.fault()) : 0;
  } catch (const Error& error) {
    status = static_cast<int>(error.fault());
    message = error.what();
  } catch (const std::bad_alloc&) {
    message = "out of memory; try a smaller --size or fewer --threads";
  } catch (const std::exception& error) {
    message = error.what();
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
  if (is_unconnected_copy()) {
    if (number_in(number_in("PMI_SIZE") > 1 ? "PMI_RANK" : "SLURM_PROCID") == 0)
      Console::warn(
          "this launcher starts copies that cannot reach each other. Use `srun --mpi=pmix statsreduce ...`, or Open "
          "MPI's mpirun");
    return static_cast<int>(Fault::usage);
  }
  const std::unique_ptr<LaunchedTransport> launched = under_launcher() ? start_mpi() : nullptr;
  Transport alone;
  Transport& transport = launched ? *launched : alone;
  handle_signals(transport);
  return run_and_report({arguments, static_cast<std::size_t>(count)}, transport, launched.get());
}
