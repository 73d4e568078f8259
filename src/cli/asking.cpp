#include "cli/asking.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "options/query_options.hpp"

namespace statsreduce {

void Asking::declare(Options& options, bool inline_query) {
  options.text("--queries", "FILE", "A YAML list of named queries, whose keys are the options of `query`", file);
  if (inline_query) declare_question(options, query_);
  declare_query_defaults(options, query_);
}

QueryFile Asking::queries() const {
  if (file.empty()) {
    check(query_);
    return {{{"", query_}}, {}};
  }
  if (!query_.base.empty() || !query_.by.empty() || !query_.aggregates.empty() || !query_.where.empty() ||
      !query_.having.empty())
    fail(Fault::usage, "give either --queries, or --base with its --by and aggregates");
  return read_query_file(file, query_);
}

int report_failures(std::span<const Outcome> outcomes) {
  int status = 0;
  for (const Outcome& outcome : outcomes) {
    if (!outcome.error) continue;
    Console::warn(outcome.name.empty() ? outcome.error->what()
                                       : fmt::format("query {}: {}", quote(outcome.name), outcome.error->what()));
    if (status == 0) status = static_cast<int>(outcome.error->fault());
  }
  return status;
}

}  // namespace statsreduce
