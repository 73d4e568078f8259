#include "output/report.hpp"

#include "base/fail.hpp"
#include "cli/asking.hpp"
#include "query/suggestions.hpp"
#include "stream/window_job.hpp"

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
    agree(transport, [&] {
      if (output_.empty()) fail(Fault::usage, "say where to write the page: -o FILE.html");
      if (!asking_.file.empty())
        asking_.parse([this](const std::string& name, const Yaml& item) { return take_window_query(name, item); });
    });
    if (!sources_.prepare(transport)) return 0;
    std::optional<OutputFile> page;
    agree(transport, [&] { sources_.open_output(output_, OutputKind::page, page); });
    const std::optional<SketchData> sketch = asking_.answer_from_sketch(sources_, transport, console_);
    if (sketch && asking_.file.empty()) {
      for (const Query& query : suggest_queries(*sketch))
        asking_.add(query.by.empty() ? query.base : fmt::format("{} by {}", query.base, query.by[0]), query);
      asking_.answer_from(*sketch);
      std::erase_if(asking_.outcomes, [](const Outcome& suggested) { return suggested.error.has_value(); });
    }
    for (Outcome& outcome : asking_.outcomes)
      outcome.command = fmt::format("statsreduce query {} {}", sources_.as_arguments(), outcome.command);
    for (const auto& [name, query] : window_queries_) answer_window_query(name, query, transport);
    if (!sketch || !page) return 0;
    page->write(render_report(*sketch, title_.empty() ? sources_.as_arguments() : title_, asking_.outcomes));
    page->commit();
    console_.note(fmt::format("Wrote {}.", output_));
    return asking_.report_failures();
  }

 private:
  bool take_window_query(const std::string& name, const Yaml& item) {
    if (!item["window"].given()) return false;
    const WindowQuery query = read_window_query(item, "name");
    try {
      std::ignore = WindowJob(query, 0);
    } catch (const Error& error) {
      item.refuse(fmt::format("query {}: {}", quote(name), error.what()));
    }
    window_queries_.emplace_back(name, query);
    return true;
  }

  /// Each takes a pass of its own over the XML.
  void answer_window_query(const std::string& name, const WindowQuery& query, Transport& transport) {
    Outcome& outcome = asking_.outcomes.emplace_back(
        Outcome{name, fmt::format("statsreduce stream {} {}", sources_.as_arguments(), as_options(query))});
    try {
      Gathering& source = sources_.gathering();
      if (!source.can_reread())
        throw AgreedError(Fault::usage, "a window query reads the XML again, so it cannot come from a pipe");
      outcome.answer = WindowJob(query, source.job.reading.sketch.seed)
                           .run(source, transport, sources_.with_messages())
                           .value_or(Answer{});
    } catch (const AgreedError& error) {
      outcome.error = error;
    } catch (const Error& error) {
      if (transport.size() > 1) throw;  // the other ranks may be waiting for this one
      outcome.error = error;
    }
  }

  Console console_;
  Sources sources_{console_};
  Asking asking_;
  std::string output_, title_;
  std::vector<std::pair<std::string, WindowQuery>> window_queries_;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace statsreduce
