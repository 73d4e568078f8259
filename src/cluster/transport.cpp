#include "statsreduce/transport.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>
#include <stdexcept>

namespace statsreduce {

std::string Transport::host() const {
  // Slurm's name for a node can differ from its host name, and is the one that users know.
  if (const char* node = std::getenv("SLURMD_NODENAME"); node != nullptr && std::getenv("SLURM_STEP_ID") != nullptr)
    return node;
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): real transports keep the message until it is delivered.
void Transport::send(std::size_t /*to*/, std::size_t /*tag*/, std::string /*message*/) {
  throw std::logic_error("a lone rank has nobody to send to");
}

std::string Transport::receive(std::size_t /*from*/, std::size_t /*tag*/) {
  throw std::logic_error("a lone rank has nobody to receive from");
}

void agree(Transport& transport, const std::function<void()>& work) {
  std::string failure;
  try {
    work();
  } catch (const Error& error) {
    failure = static_cast<char>(error.fault()) + std::string(error.what());
  }
  for (const std::string& reported : transport.all_gather(failure)) {
    if (!reported.empty()) throw AgreedError(static_cast<Fault>(reported.front()), reported.substr(1));
  }
}

}  // namespace statsreduce
