#pragma once

#include "statsreduce/transport.hpp"

namespace statsreduce {

/// SIGUSR1 asks for a checkpoint; SIGTERM ends the job with a message that names the rank, host and file.
void handle_signals(const Transport& transport);

}  // namespace statsreduce
