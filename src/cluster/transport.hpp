#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "statsreduce/error.hpp"

namespace statsreduce {

/// How ranks talk. Sketches travel by `send`, only along the tree's edges; `all_gather` is for the plan.
class Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual std::size_t rank() const { return 0; }
  [[nodiscard]] virtual std::size_t size() const { return 1; }
  [[nodiscard]] virtual std::string host() const;

  /// Returns at once. `site` tells apart the messages between one pair of ranks.
  virtual void send(std::size_t to, std::size_t site, std::string message);
  virtual std::string receive(std::size_t from, std::size_t site);
  /// Waits until all that was sent has left.
  virtual void flush() {}

  /// Every rank's message, on every rank.
  virtual std::vector<std::string> all_gather(const std::string& message) { return {message}; }
};

/// An error that every rank has, so that one reports it and none needs to be stopped.
class AgreedError : public Error {
 public:
  using Error::Error;
};

/// Runs `work` on every rank. If it fails on any, all throw that failure as an `AgreedError`.
void agree(Transport& transport, const std::function<void()>& work);

}  // namespace statsreduce
