#include "cli/asking.hpp"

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
    agree(transport, [&] { asking_.parse(); });
    if (!sources_.prepare(transport)) return 0;
    if (exact_) {
      asking_.answer_exactly(sources_);
    } else {
      asking_.answer_from_sketch(sources_, transport, console_);
    }
    if (transport.rank() != 0) return 0;
    const Outcome& first = asking_.outcomes.front();
    if (!asking_.file.empty()) {
      print(render_outcomes(asking_.outcomes, console_.style));
    } else if (!first.error) {
      print(render_answer(first.answer, console_.style, first.limited));
    }
    // CSV has no place for them.
    for (const Outcome& outcome : asking_.outcomes) {
      for (const std::string& note : outcome.answer.notes) {
        if (console_.style.format == Format::csv) Console::warn(note);
      }
    }
    return asking_.report_failures();
  }

 private:
  Console console_;
  Sources sources_{console_};
  Asking asking_;
  bool exact_ = false;
};

}  // namespace

std::unique_ptr<Command> query_command() { return std::make_unique<QueryCommand>(); }

}  // namespace statsreduce
