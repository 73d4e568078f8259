#include "cli/launch.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <thread>

namespace statsreduce {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

std::size_t number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : std::strtoul(text, nullptr, 10);
}

/// Of the task that srun started, which is this process or one above it.
std::filesystem::path standard_input_of_task() { return fmt::format("/proc/{}/fd/0", number_in("SLURM_TASK_PID")); }

/// In the shell of `srun -n2 --pty bash`, every command has the variables of that step's first task. The tasks of a
/// further srun have those of their own step, and no terminal.
bool is_typed_in_srun_shell() {
  if (!is_set("SLURM_PTY_PORT") || number_in("SLURM_PROCID") != 0) return false;
  if (number_in("SLURM_TASK_PID") == static_cast<std::size_t>(getpid())) return false;
  std::error_code has_ended;
  return std::filesystem::read_symlink(standard_input_of_task(), has_ended).native().starts_with("/dev/pts/") ||
         has_ended;
}

}  // namespace

Launch find_launch() {
  const bool in_srun_shell = is_set("SLURM_PTY_PORT");
  const auto launched = [&](Launch::Kind kind, const char* rank, const char* size) {
    return Launch{kind, number_in(rank), std::max(number_in(size), number_in(rank) + 1), in_srun_shell};
  };
  // Open MPI's mpirun starts its daemons with srun, so Slurm's figures are then of those.
  if (is_set("OMPI_COMM_WORLD_SIZE"))
    return launched(Launch::Kind::mpi, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");

  if (is_typed_in_srun_shell()) return {};
  if (is_set("PMIX_RANK")) return launched(Launch::Kind::mpi, "PMIX_RANK", "SLURM_STEP_NUM_TASKS");
  // Open MPI cannot speak PMI. A batch script has SLURM_PROCID too, but is in no step.
  if (number_in("PMI_SIZE") > 1) return launched(Launch::Kind::copies, "PMI_RANK", "PMI_SIZE");
  if (number_in("SLURM_STEP_NUM_TASKS") > 1)
    return launched(Launch::Kind::copies, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
  return {};
}

std::string Launch::why_unconnected(std::size_t ranks) const {
  if (ranks >= size) return "";
  if (kind == Kind::copies) {
    return "this launcher starts copies that cannot reach each other. Use `srun --mpi=pmix statsreduce ...`, or Open "
           "MPI's mpirun";
  }
  return fmt::format(
      "the launcher started {} ranks, but MPI connects only {}. It is probably of another version of Open MPI than "
      "this program was built with; use the mpirun of that version",
      size, ranks);
}

void discard_copy_of_standard_input() {
  struct stat ours {};
  struct stat from_srun {};
  if (fstat(STDIN_FILENO, &ours) != 0 || !S_ISFIFO(ours.st_mode) ||
      stat(standard_input_of_task().c_str(), &from_srun) != 0 || ours.st_ino != from_srun.st_ino)
    return;
  // Closing it would not do: Slurm keeps what a task has not taken, and sends no more.
  std::thread([copy = dup(STDIN_FILENO)] {
    for (std::array<char, 1 << 16> bytes{}; read(copy, bytes.data(), bytes.size()) > 0;) {
    }
  }).detach();
  std::ignore = std::freopen("/dev/null", "r", stdin);
}

}  // namespace statsreduce
