#pragma once

#include <stdexcept>
#include <string>

#define STATSREDUCE_API __attribute__((visibility("default")))

namespace statsreduce {

/// What went wrong. The values are the program's exit statuses.
enum class Fault {
  usage = 2,         ///< Wrong usage, query or configuration.
  input = 3,         ///< Unreadable or ill-formed input, or a failed write.
  unanswerable = 4,  ///< The sketch did not keep what the question needs.
};

/// Every error that a user can cause. The message names the place, the cause and, where there is one, the way out.
class STATSREDUCE_API Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

/// What a pass throws once `Progress::cancelled` is set. It leaves no output file changed.
class STATSREDUCE_API Cancelled : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "cancelled"; }
};

}  // namespace statsreduce
