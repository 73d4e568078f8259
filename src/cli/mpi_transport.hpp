#pragma once

#include <memory>

#include "statsreduce/transport.hpp"

namespace statsreduce {

class LaunchedTransport : public Transport {
 public:
  /// Ends the whole job with this message and exit status. Rank 0 prints it, so there is one however many ranks fail.
  [[noreturn]] virtual void abort(int status, const std::string& message) = 0;
};

/// Starts MPI, for as long as the transport lives.
std::unique_ptr<LaunchedTransport> start_mpi();

}  // namespace statsreduce
