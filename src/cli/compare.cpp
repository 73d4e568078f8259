#include "cli/sources.hpp"
#include "output/statistics.hpp"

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
    options.whole("-k", "K", "Radius of the shapes to compare (default 2)", 0, 4,
                  [this](std::uint64_t k) { k_ = static_cast<unsigned>(k); });
    options.whole("--limit", "N", "Changes to list of each kind (default 10 in a table, else 1000)", 0, SIZE_MAX,
                  [this](std::uint64_t n) { limit_ = n; });
    declare_confidence(options, confidence_);
    sources_.radius_is_for_analysis = true;
    sources_.declare(options);
    options.remove({"--files-from", "--topology", "--local", "--save"});
    console_.declare(options);
  }

  int run(Transport& transport) override {
    Collection& collection = sources_.collection;
    const std::vector<std::string> names = collection.sources;
    if (names.size() != 2) {
      throw AgreedError(Fault::usage,
                        "compare takes two sources, each a sketch, a file or a folder; sketch anything else first");
    }
    std::vector<SketchData> sketches;
    for (const std::string& name : names) {
      collection.sources = {name};
      if (std::optional<SketchData> sketch = sources_.prepare(transport) ? sources_.sketch() : std::nullopt)
        sketches.push_back(std::move(*sketch));
    }
    if (sketches.empty()) return 0;
    const unsigned k = k_.value_or(std::min({2U, sketches[0].options.depth, sketches[1].options.depth}));
    print(render_comparison(compare_sketches(sketches[0], sketches[1], k, confidence_,
                                             limit_.value_or(console_.style.format == Format::table ? 10 : 1000)),
                            console_.style));
    return 0;
  }

 private:
  Console console_;
  Sources sources_{console_};
  std::optional<unsigned> k_;
  std::optional<std::size_t> limit_;
  double confidence_ = 0.95;
};

}  // namespace

std::unique_ptr<Command> compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace statsreduce
