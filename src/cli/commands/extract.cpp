#include <filesystem>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cli/launch.hpp"
#include "cli/sources.hpp"
#include "options/query_options.hpp"

namespace statsreduce {
namespace {

class ExtractCommand final : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"extract",
            "Write a row for each record, as CSV, JSON Lines or Parquet, or a subset as XML",
            {"statsreduce extract pubmed/ -o pubmed.parquet",
             "statsreduce extract Posts.xml --base row --where '@Score > 100' --select '@Id as id' --select @Title",
             "statsreduce extract map.osm.bz2 --base node --where '@lat > 52.5' -o north.osm"}};
  }

  void declare(Options& options) override {
    declare_extraction(options, extraction_);
    sources_.declare(options, Sources::xml_or_stored);
    console_.declare(options, false);
    options.text("-o,--output", "FILE",
                 "Where to write (default: standard output); under a launcher, a folder of parts", output_);
    options.each("--format", "FORMAT", "csv, jsonl, parquet or xml (default: by the ending of -o, or csv)",
                 [this](const std::string& word) {
                   format_ = row_format_of('.' + word);
                   if (!format_) fail(Fault::usage, "--format takes csv, jsonl, parquet or xml, not {}", quote(word));
                 });
    declare_verbatim(options, extraction_.verbatim);
  }

  int run(Transport& transport) override {
    const bool to_file = !output_.empty() && output_ != "-";
    const bool in_parts = to_file && find_launch().kind == Launch::Kind::mpi;
    agree(transport, [&] {
      extraction_.format = chosen_format(to_file);
      if (!to_file && console_.style.terminal && extraction_.format == RowFormat::parquet)
        fail(Fault::usage, "Parquet is not for a terminal; give -o FILE");
      check(extraction_);
    });
    // Rows on the terminal would tear the progress line.
    sources_.shows_progress = to_file || !console_.style.terminal;
    if (!sources_.open(transport)) return 0;
    const Extracted done = extract(to_file, in_parts);
    if (!sources_.has_results()) return 0;
    for (const std::string& note : done.notes) sources_.warn_once(note);
    const std::string columns = done.columns.empty() ? "" : " in " + count_of(done.columns.size(), "column");
    console_.note(fmt::format("Wrote {} of {}{}.", count_of(done.rows, done.columns.empty() ? "record" : "row"),
                              done.base, columns));
    return 0;
  }

 private:
  [[nodiscard]] RowFormat chosen_format(bool to_file) const {
    if (format_) return *format_;
    if (const std::optional<RowFormat> named = row_format_of(output_)) return *named;
    if (to_file && std::filesystem::path(output_).has_extension())
      fail(Fault::usage,
           "the ending of {} names no format. Use .csv, .jsonl, .parquet or .xml, or give --format; to compress, pipe "
           "the output",
           output_);
    return RowFormat::csv;
  }

  Extracted extract(bool to_file, bool in_parts) {
    Collection& collection = sources_.collection();
    if (in_parts) return collection.extract_to_parts(extraction_, output_);
    if (to_file) return collection.extract_to_file(extraction_, output_);
    if (!console_.style.terminal) return collection.extract(extraction_, print);
    extraction_.verbatim = true;  // a terminal runs no formulas
    return collection.extract(extraction_, [](std::string_view text) { print(printable_lines(text)); });
  }

  Console console_;
  Sources sources_{console_};
  Extraction extraction_;
  std::optional<RowFormat> format_;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> extract_command() { return std::make_unique<ExtractCommand>(); }

}  // namespace statsreduce
