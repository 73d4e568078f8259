#include "base/text.hpp"
#include "cli/sources.hpp"
#include "options/query_options.hpp"

namespace statsreduce {
namespace {

class StatsCommand final : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"stats",
            "Show the commonest shapes of a tree, or subwords of a text: the vector ustat",
            {"statsreduce stats dump.srk -k 2", "statsreduce stats dump.srk -k 1 -p 2 --root order",
             "statsreduce stats --words genome.txt -k 3"}};
  }

  void declare(Options& options) override {
    options.whole("-k", "K", "Radius of a neighbourhood, up to 4, or length of a subword (default 2)", {0, 64},
                  asked_.radius);
    options.whole("-p", "P", "How many nodes or positions a pattern has (default 1)", {1, 3}, asked_.order);
    options.whole("--limit,--top", "N", "List the N largest coefficients (default 25 in a table, else 10000)",
                  {1, 10'000'000}, limit_);
    options.text("--root", "NAME", "Use only the sampled nodes of this name", asked_.root);
    options.flag("--words", "Read text, and sample its positions", words_);
    options.flag("--exact",
                 fmt::format("Use every node or position, of at most {}", with_commas(StatsOptions::kMostExact)),
                 asked_.exact);
    declare_confidence(options, asked_.confidence);
    sources_.radius_is_for_analysis = true;
    sources_.declare(options);
    console_.declare(options);
  }

  int run(Transport& transport) override {
    if (!words_ && asked_.radius > 4)
      throw AgreedError(Fault::usage, "-k is from 0 to 4 for trees");  // before the scan
    asked_.limit = limit_.value_or(console_.style.format == Format::table ? 25 : asked_.limit);
    if (asked_.exact) sources_.chosen.sketch.nodes = StatsOptions::kMostExact;
    if (!sources_.open(transport)) return 0;
    Ustat ustat;
    if (words_) {
      ustat = sources_.without_sketch().word_stats(asked_);
    } else if (const std::optional<Sketch> sketch = sources_.sketch()) {
      ustat = sketch->stats(asked_);
    }
    if (sources_.has_results()) print(render_ustat(ustat, console_.style));
    return 0;
  }

 private:
  Console console_;
  Sources sources_{console_};
  StatsOptions asked_;
  std::optional<std::size_t> limit_;
  bool words_ = false;
};

}  // namespace

std::unique_ptr<Command> stats_command() { return std::make_unique<StatsCommand>(); }

}  // namespace statsreduce
