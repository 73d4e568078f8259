#include "base/fail.hpp"
#include "cli/sources.hpp"
#include "output/statistics.hpp"
#include "stats/shapes.hpp"
#include "stats/words.hpp"

namespace statsreduce {
namespace {

constexpr std::uint32_t kMostExact = 500'000;
constexpr std::uint32_t kDefaultPositions = 200'000;  // a position costs far less than a node

class StatsCommand final : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"stats",
            "Show the commonest shapes of a tree, or subwords of a text: the vector ustat",
            {"statsreduce stats dump.srk -k 2", "statsreduce stats dump.srk -k 1 -p 2 --root order",
             "statsreduce stats --words genome.txt -k 3"}};
  }

  void declare(Options& options) override {
    options.whole("-k", "K", "Radius of a neighbourhood, up to 4, or length of a subword (default 2)", 0, 64,
                  [this](std::uint64_t k) { k_ = static_cast<unsigned>(k); });
    options.whole("-p", "P", "How many nodes or positions a pattern has (default 1)", 1, 3,
                  [this](std::uint64_t p) { p_ = static_cast<unsigned>(p); });
    options.whole("--limit,--top", "N", "List the N largest coefficients (default 25 in a table, else 10000)", 1,
                  10'000'000, [this](std::uint64_t n) { limit_ = n; });
    options.text("--root", "NAME", "Use only the sampled nodes of this name", root_);
    options.flag("--words", "Read text, and sample its positions", words_);
    options.flag("--exact", fmt::format("Use every node or position, of at most {}", with_commas(kMostExact)), exact_);
    declare_confidence(options, confidence_);
    sources_.radius_is_for_analysis = true;
    sources_.declare(options);
    console_.declare(options);
  }

  int run(Transport& transport) override {
    if (words_ ? k_ == 0 : k_ > 4)
      throw AgreedError(Fault::usage, "-k is from 0 to 4 for trees, and from 1 to 64 for --words");
    if (words_) sources_.choose_first([](SketchOptions& options) { options.nodes = kDefaultPositions; });
    if (!sources_.prepare(transport)) return 0;
    Job& job = sources_.gathering().job;
    if (exact_) job.reading.sketch.nodes = kMostExact;
    std::optional<LabelledSample> sample = words_ ? sample_positions(job) : sample_nodes();
    if (!sample) return 0;
    if (exact_ && sample->sampled < sample->population) {
      fail(Fault::unanswerable,
           "--exact needs the input itself, with at most {} nodes or positions, and this has {}. Leave it out to get "
           "estimates",
           with_commas(kMostExact), with_commas(sample->population));
    }
    if (!root_.empty() && sample->occurrences.empty())
      fail(Fault::unanswerable, "no sampled node is named {}. Sketch with more --nodes; `describe` shows the names",
           quote(root_));
    Ustat ustat =
        estimate_ustat(*sample, p_, limit_.value_or(console_.style.format == Format::table ? 25 : 10000), confidence_);
    ustat.radius = k_;
    ustat.left_out = left_out_;
    print(render_ustat(ustat, console_.style));
    return 0;
  }

 private:
  std::optional<LabelledSample> sample_nodes() {
    const std::optional<SketchData> sketch = sources_.sketch();
    if (!sketch) return std::nullopt;
    sources_.store(*sketch);
    left_out_ = sketch->left_out;
    DiscreteFields discrete;
    discrete.add(sketch->summary);
    return label_nodes(*sketch, discrete, k_, root_);
  }

  std::optional<LabelledSample> sample_positions(Job& job) {
    if (job.keep_going || !root_.empty())
      throw AgreedError(Fault::usage, "--keep-going and --root are for XML, and not for --words");
    job.linear = true;
    job.least_piece = Job::kNoCuts;
    const std::optional<Partial> pass = sources_.in_place_of_sketch()(
        sources_.gathering(), [this](const SiteReading& reading) { return make_word_reader(reading, k_); });
    return pass ? std::optional(label_positions(*pass, k_)) : std::nullopt;
  }

  Console console_;
  Sources sources_{console_};
  unsigned k_ = 2, p_ = 1;
  std::optional<std::size_t> limit_;
  std::string root_;
  bool words_ = false, exact_ = false;
  double confidence_ = 0.95;
  std::vector<std::string> left_out_;
};

}  // namespace

std::unique_ptr<Command> stats_command() { return std::make_unique<StatsCommand>(); }

}  // namespace statsreduce
