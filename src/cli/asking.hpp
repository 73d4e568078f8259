#pragma once

#include <vector>

#include "base/yaml.hpp"
#include "cli/sources.hpp"
#include "output/answers.hpp"
#include "query/plan.hpp"

namespace statsreduce {

/// The queries of one command, from its options or a `--queries` file, and the work of answering them.
class Asking {
 public:
  /// With `inline_query`, one query can be given by options too.
  void declare(Options& options, bool inline_query);

  /// Parses every query, before anything is read. Items of the file for which `is_other` holds are left to the caller.
  void parse(const std::function<bool(const std::string& name, const Yaml& item)>& is_other = {});
  void add(const std::string& name, const Query& asked);

  /// Collective; the outcomes are on rank 0. If `--error` is not met and the XML can be read again, it is, into a
  /// larger sample.
  std::optional<SketchData> answer_from_sketch(Sources& sources, Transport& transport, const Console& console);
  void answer_from(const SketchData& sketch);
  void answer_exactly(Sources& sources);

  /// Prints why each unanswered query was not, and gives the exit status.
  [[nodiscard]] int report_failures() const;

  Query query;
  std::string file;
  std::vector<Outcome> outcomes;

 private:
  void answer_each(const std::function<Answer(std::size_t)>& answer);

  std::vector<QueryPlan> plans_;
};

}  // namespace statsreduce
