#include "cli/sources.hpp"
#include "options/query_options.hpp"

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
    declare_window_query(options, query_);
    sources_.declare(options, Sources::xml_only);
    console_.declare(options);
  }

  int run(Transport& transport) override {
    agree(transport, [&] { check(query_); });
    if (!sources_.open(transport)) return 0;
    RowPrinter live(console_.style);
    const Answer answer =
        sources_.collection().windows(query_, [&](const Answer& closed) { print(live.rows(closed)); });
    if (sources_.has_results())
      print(live.has_begun() ? live.finish(answer) : render_answer(answer, console_.style, true));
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
