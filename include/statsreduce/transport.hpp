#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "statsreduce/error.hpp"

namespace statsreduce {

/// How the ranks of one job talk. This one is a lone process; the program derives one for MPI. Results travel by
/// `send`, only along the topology's edges, and `all_gather` is for planning.
class STATSREDUCE_API Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual std::size_t rank() const { return 0; }
  [[nodiscard]] virtual std::size_t size() const { return 1; }
  [[nodiscard]] virtual std::string host() const;

  /// Returns at once. `tag` tells apart the messages between one pair of ranks.
  virtual void send(std::size_t to, std::size_t tag, std::string message);
  virtual std::string receive(std::size_t from, std::size_t tag);
  /// Waits until all that was sent has left.
  virtual void flush() {}

  /// Every rank's message, on every rank.
  virtual std::vector<std::string> all_gather(const std::string& message) { return {message}; }
};

/// An error that every rank has, so that one reports it and none needs to be stopped.
class STATSREDUCE_API AgreedError : public Error {
 public:
  using Error::Error;
};

/// Runs `work` on every rank. If it fails on any, all throw that failure as an `AgreedError`.
STATSREDUCE_API void agree(Transport& transport, const std::function<void()>& work);

}  // namespace statsreduce
