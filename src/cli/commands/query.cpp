#include "base/fail.hpp"
#include "base/text.hpp"
#include "cli/asking.hpp"
#include "cli/sources.hpp"

namespace statsreduce {
namespace {

class QueryCommand final : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"query",
            "Count, sum and average by group, with intervals, or exactly",
            {R"(statsreduce query dump.srk --base '//order[@channel="web"]' --by country/@name --sum sales/@value)",
             "statsreduce query dump.xml.gz --exact --base //order --by 'substring(date, 1, 7)' --sort key",
             "mpirun -n 7 statsreduce query --topology configs/cluster.yaml --queries configs/queries.yaml"}};
  }

  void declare(Options& options) override {
    asking_.declare(options, true);
    options.flag("--exact", "Evaluate on every record of the XML, and keep no sample", exact_);
    sources_.declare(options);
    console_.declare(options);
  }

  int run(Transport& transport) override {
    QueryFile asked;
    agree(transport, [&] {
      asked = asking_.queries();
      if (!asked.window_queries.empty()) {
        fail(Fault::usage, "{}: query {} has a window. `report` answers those, and so does `stream`", asking_.file,
             quote(asked.window_queries[0].name));
      }
    });
    if (!sources_.open(transport)) return 0;
    const std::vector<Outcome> outcomes = answer(asked.queries);
    if (!sources_.has_results()) return 0;
    if (!asking_.file.empty()) {
      print(render_outcomes(outcomes, console_.style));
    } else if (const Outcome& only = outcomes.front(); !only.error) {
      print(render_answer(only.answer, console_.style, only.limited));
    }
    // CSV has no place for them.
    for (const Outcome& outcome : outcomes) {
      for (const std::string& note : outcome.answer.notes) {
        if (console_.style.format == Format::csv) Console::warn(note);
      }
    }
    return report_failures(outcomes);
  }

 private:
  std::vector<Outcome> answer(std::span<const NamedQuery> queries) {
    if (exact_) return sources_.without_sketch().query_each_exactly(queries);
    const std::optional<Sketch> sketch = sources_.sketch(queries);
    return sketch ? sketch->query_each(queries) : std::vector<Outcome>();
  }

  Console console_;
  Sources sources_{console_};
  Asking asking_;
  bool exact_ = false;
};

}  // namespace

std::unique_ptr<Command> query_command() { return std::make_unique<QueryCommand>(); }

}  // namespace statsreduce
