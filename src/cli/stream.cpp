#include "cli/sources.hpp"
#include "output/answers.hpp"
#include "query/query_file.hpp"
#include "stream/window_job.hpp"

namespace statsreduce {
namespace {

class StreamCommand final : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"stream",
            "Count keys and joins over sliding windows of timestamped records",
            {"statsreduce stream edits.xml --base //revision --key contributor/username --time timestamp --window 7d "
             "--top 10",
             "tail -n +1 -f log.xml | statsreduce stream - --base //event --key @user --time @at --window 1h --slide "
             "10m --point root"}};
  }

  void declare(Options& options) override {
    for (const std::string prefix : {"", "join-"}) {
      WindowQuery::Side& side = query_.sides[prefix.empty() ? 0 : 1];
      const std::string whose = prefix.empty() ? "" : ", in the other stream of a join";
      options.text("--" + prefix + "base", "XPATH", "The records, with their filter as a predicate" + whose, side.base);
      options.text("--" + prefix + "key", "XPATH", "A record's key" + whose, side.key);
      options.text("--" + prefix + "time", "XPATH", "A record's time (ISO 8601, RFC 2822 or epoch seconds)" + whose,
                   side.time);
      options.number("--" + prefix + "ratio", "R", "The fraction of records to sample" + whose, 1e-9, 1,
                     [&side](double ratio) { side.ratio = ratio; });
    }
    options.text("--join-source", "SOURCE", "The XML of the other stream, if it is not in the same",
                 query_.join_source);
    options.add("--point", "VALUE...", "Count these keys", Option::kAnyNumber,
                [this](Option::Words keys) { query_.points.insert(query_.points.end(), keys.begin(), keys.end()); });
    options.whole("--top", "N", "Count the N heaviest keys", 1, WindowQuery::kMostTop,
                  [this](std::uint64_t n) { query_.top = n; });
    options.flag("--self-join", "Count the pairs of records with the same key", query_.self_join);
    options.text("--window", "DURATION", "Such as 90s, 10m, 1h or 7d", query_.window);
    options.text("--slide", "DURATION", "Answer for a series of windows, this far apart", query_.slide);
    options.text("--since", "TIME", "Count only from this time on", query_.since);
    options.text("--until", "TIME", "Count only before this time", query_.until);
    options.text("--lateness", "DURATION",
                 "How far out of order records may be, on a pipe or for histograms (default 0)", query_.lateness);
    options.text("--counters", "KIND", "panes (the default) or histograms", query_.counters);
    options.number("--error", "E",
                   "As a fraction of the window's records (default 0.01); without --ratio, that is chosen too", 1e-5, 1,
                   [this](double e) { query_.error = e; });
    options.whole("--width", "W", "Of the count-min sketch, in place of what --error asks", 2, WindowQuery::kMostWidth,
                  [this](std::uint64_t w) { query_.width = static_cast<std::uint32_t>(w); });
    options.each("--ns", "PREFIX=URI", "Match this prefix by its namespace",
                 [this](const std::string& word) { bind_namespace(query_.namespaces, word); });
    declare_confidence(options, query_.confidence);
    declare_number_rule(options, query_.decimal_comma, query_.thousands, query_.skip_non_numeric);
    sources_.declare(options, Sources::xml_only);
    console_.declare(options);
  }

  int run(Transport& transport) override {
    agree(transport, [&] { std::ignore = WindowJob(query_, 0); });
    if (!sources_.prepare(transport)) return 0;
    RowPrinter live(console_.style);
    Gathering& source = sources_.gathering();
    const std::optional<Answer> answer =
        WindowJob(query_, source.job.reading.sketch.seed)
            .run(source, transport, sources_.with_messages(), [&](const Answer& closed) { print(live.rows(closed)); });
    if (answer) print(live.has_begun() ? live.finish(*answer) : render_answer(*answer, console_.style, true));
    return 0;
  }

 private:
  Console console_;
  Sources sources_{console_};
  WindowQuery query_;
};

}  // namespace

std::unique_ptr<Command> stream_command() { return std::make_unique<StreamCommand>(); }

}  // namespace statsreduce
