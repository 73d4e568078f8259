#include "cli/sources.hpp"
#include "options/query_options.hpp"

namespace statsreduce {
namespace {

class CompareCommand final : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"compare",
            "Show how far apart two collections are, and what changed",
            {"statsreduce compare may.srk june.srk", "statsreduce compare may.srk june/ -k 1"}};
  }

  void declare(Options& options) override {
    options.whole("-k", "K", "Radius of the shapes to compare (default 2)", {0, 4}, asked_.radius);
    options.whole("--limit", "N", "Changes to list of each kind (default 10 in a table, else 1000)", {0, SIZE_MAX},
                  limit_);
    declare_confidence(options, asked_.confidence);
    sources_.radius_is_for_analysis = true;
    sources_.declare(options);
    options.remove({"--files-from", "--topology", "--local", "--save"});
    console_.declare(options);
  }

  int run(Transport& transport) override {
    const std::vector<std::string> names = sources_.names;
    if (names.size() != 2) {
      throw AgreedError(Fault::usage,
                        "compare takes two sources, each a sketch, a file or a folder; sketch anything else first");
    }
    std::vector<Sketch> sketches;
    for (const std::string& name : names) {
      sources_.names = {name};
      if (!sources_.open(transport)) continue;
      if (std::optional<Sketch> sketch = sources_.sketch()) sketches.push_back(std::move(*sketch));
    }
    if (sketches.empty()) return 0;
    asked_.limit = limit_.value_or(console_.style.format == Format::table ? 10 : asked_.limit);
    print(render_comparison(sketches[0].compare(sketches[1], asked_), console_.style));
    return 0;
  }

 private:
  Console console_;
  Sources sources_{console_};
  CompareOptions asked_;
  std::optional<std::size_t> limit_;
};

}  // namespace

std::unique_ptr<Command> compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace statsreduce
