#pragma once

#include <span>

#include "options/options.hpp"
#include "statsreduce/query_file.hpp"

namespace statsreduce {

/// The queries of one command, from its options or from a `--queries` file.
class Asking {
 public:
  /// With `inline_query`, one query can be given by options too.
  void declare(Options& options, bool inline_query);

  /// Checks each, so call it before anything is read.
  [[nodiscard]] QueryFile queries() const;

  std::string file;

 private:
  Query query_;
};

/// Prints why each unanswered query was not, and gives the exit status.
int report_failures(std::span<const Outcome> outcomes);

}  // namespace statsreduce
