#include "base/fail.hpp"
#include "cli/asking.hpp"
#include "cli/sources.hpp"

namespace statsreduce {
namespace {

class ReportCommand final : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {
        "report",
        "Write one HTML page with the structure, and the answers as charts",
        {"statsreduce report dump.srk -o dump.html", "statsreduce report dump/ --queries queries.yaml -o dump.html"}};
  }

  void declare(Options& options) override {
    options.text("-o,--output", "FILE", "Where to write the page", output_);
    options.text("--title", "TEXT", "Its heading (default: the sources)", title_);
    asking_.declare(options, false);
    sources_.declare(options);
    console_.declare(options, false);
  }

  int run(Transport& transport) override {
    QueryFile asked;
    agree(transport, [&] {
      if (output_.empty()) fail(Fault::usage, "say where to write the page: -o FILE.html");
      if (!asking_.file.empty()) asked = asking_.queries();
    });
    if (!sources_.open(transport)) return 0;
    std::optional<OutputFile> page;
    sources_.open_output(output_, OutputKind::page, page);
    const std::optional<Sketch> sketch = sources_.sketch(asked.queries);
    std::vector<Outcome> windows = sources_.collection().windows_each(asked.window_queries);
    if (!sketch || !page) return 0;

    const Description description = sketch->describe({.histograms = true});
    const bool suggests = asking_.file.empty();
    std::vector<Outcome> outcomes = sketch->query_each(suggests ? description.suggestions : asked.queries);
    if (suggests) std::erase_if(outcomes, [](const Outcome& suggested) { return suggested.error.has_value(); });
    complete_commands("query", outcomes);
    complete_commands("stream", windows);
    outcomes.insert(outcomes.end(), windows.begin(), windows.end());
    page->write(render_report(description, title_.empty() ? sources_.as_arguments() : title_, outcomes));
    page->commit();
    console_.note(fmt::format("Wrote {}.", output_));
    return report_failures(outcomes);
  }

 private:
  void complete_commands(std::string_view command, std::vector<Outcome>& outcomes) const {
    for (Outcome& outcome : outcomes)
      outcome.command = fmt::format("statsreduce {} {} {}", command, sources_.as_arguments(), outcome.command);
  }

  Console console_;
  Sources sources_{console_};
  Asking asking_;
  std::string output_, title_;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace statsreduce
