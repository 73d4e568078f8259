#include <filesystem>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cli/asking.hpp"
#include "cli/sources.hpp"

namespace statsreduce {
namespace {

class QueryCommand final : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {
        "query",
        "Count, sum and average by group: exactly from XML, with intervals from a sketch",
        {R"(statsreduce query dump.srk --base '//order[@channel="web"]' --by country/@name --sum sales/@value)",
         "statsreduce query dump.xml.gz --base order --where 'qty > 1' --by 'month(date) as month' --sort month -o "
         "months.csv",
         "mpirun -n 7 statsreduce query --approximate --topology configs/cluster.yaml --queries configs/queries.yaml"}};
  }

  void declare(Options& options) override {
    asking_.declare(options, true);
    options.flag("--exact", "Answer exactly or not at all: never from a sketch", exact_);
    sources_.declare(options);
    console_.takes_typed_formats = true;
    console_.declare(options);
    options.text("-o,--output", "FILE", "Write the answer there, in the format of its ending", output_);
  }

  int run(Transport& transport) override {
    QueryFile asked;
    agree(transport, [&] {
      asked = asking_.queries();
      if (!asked.window_queries.empty()) {
        fail(Fault::usage, "{}: query {} has a window. `report` answers those, and so does `stream`", asking_.file,
             quote(asked.window_queries[0].name));
      }
      choose_format();
    });
    if (!sources_.open(transport)) return 0;
    std::optional<OutputFile> file;
    sources_.open_output(output_, OutputKind::table, file);
    if (asking_.file.empty()) asked.queries.front().query.page_rows = kPageRows;
    const std::vector<Outcome> outcomes = answer(asked.queries);
    if (!sources_.has_results()) return 0;
    const auto write = [&](std::string_view text) {
      if (!file) return print(text);
      file->write(text);
    };
    if (!asking_.file.empty()) {
      write(render_outcomes(outcomes, console_.style));
    } else if (const Outcome& only = outcomes.front(); !only.error) {
      write_answer(only.answer, console_.style, only.limited || file, write);
    }
    if (file && std::ranges::none_of(outcomes, [](const Outcome& outcome) { return outcome.error.has_value(); }))
      file->commit();
    const bool has_place_for_notes = console_.style.format == Format::table || console_.style.format == Format::json;
    for (const Outcome& outcome : outcomes) {
      for (const std::string& note : outcome.answer.notes) {
        if (!has_place_for_notes) sources_.warn_once(note);
      }
    }
    return report_failures(outcomes);
  }

 private:
  static constexpr std::size_t kPageRows = 4096;

  void choose_format() {
    Style& style = console_.style;
    if (output_ == "-") output_.clear();
    if (!output_.empty()) style = {.format = style.format, .verbatim = style.verbatim};
    const std::string ending = ascii_lower(std::filesystem::path(output_).extension().native());
    if (!console_.has_format && !ending.empty() && ending != ".txt") {
      const std::optional<Format> named = format_named(ending.substr(1));
      if (!named)
        fail(Fault::usage,
             "the ending of {} names no format. Use .csv, .json, .jsonl, .parquet or .txt, or give --format", output_);
      style.format = *named;
    }
    if (style.format == Format::parquet && style.terminal)
      fail(Fault::usage, "Parquet is not for a terminal; give -o FILE");
    if (!asking_.file.empty()) std::ignore = render_outcomes({}, style);  // it refuses a format for one answer only
  }

  std::vector<Outcome> answer(std::span<const NamedQuery> queries) {
    if (exact_) return sources_.without_sketch().query_each_exactly(queries);
    if (sources_.save.empty()) return sources_.collection().query_each(queries);
    const std::optional<Sketch> sketch = sources_.sketch(queries);
    return sketch ? sketch->query_each(queries) : std::vector<Outcome>();
  }

  Console console_;
  Sources sources_{console_};
  Asking asking_;
  bool exact_ = false;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> query_command() { return std::make_unique<QueryCommand>(); }

}  // namespace statsreduce
