#pragma once

#include <string>

namespace statsreduce {

/// How this process was started, by what launchers leave in the environment.
struct Launch {
  enum class Kind {
    alone,   ///< By a shell or a batch script, also in a job that has more tasks.
    mpi,     ///< By mpirun, or by srun with PMIx.
    copies,  ///< As one of several that cannot talk: by plain srun, `srun --mpi=pmi2` or MPICH's mpiexec.
  };

  Kind kind = Kind::alone;
  std::size_t rank = 0;  ///< As the launcher counts.
  std::size_t size = 1;  ///< At least.
  bool in_srun_shell = false;

  /// Why a job in which `ranks` can reach each other is not the one that was launched. Empty if it is.
  [[nodiscard]] std::string why_unconnected(std::size_t ranks) const;
  /// One copy says why. Below a shell from `srun --pty`, the first may not know.
  [[nodiscard]] bool speaks() const { return rank == 0 || (in_srun_shell && rank == 1); }
};

Launch find_launch();

/// For every rank but the one that reads it. srun gives its input to every task, and waits for the slowest.
void discard_copy_of_standard_input();

}  // namespace statsreduce
