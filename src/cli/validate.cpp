#include "cli/sources.hpp"
#include "output/statistics.hpp"
#include "query/exact.hpp"
#include "stats/tester.hpp"
#include "stats/validator.hpp"

namespace statsreduce {
namespace {

class ValidateCommand final : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"validate",
            "Test a collection against a DTD, from its sketch or node by node",
            {"statsreduce validate dump.srk --dtd dump.dtd", "statsreduce validate dump/ --exact"}};
  }

  void declare(Options& options) override {
    options.flag("--exact", "Check every node of the XML", exact_);
    declare_confidence(options, confidence_);
    sources_.declare(options);
    console_.declare(options);
  }

  int run(Transport& transport) override {
    if (!sources_.prepare(transport)) return 0;
    std::optional<Verdict> verdict;
    if (exact_) {
      if (std::optional<Partial> pass =
              pass_over_units(sources_.gathering(), {}, sources_.in_place_of_sketch(), make_validator))
        verdict = verdict_of(*pass);
    } else if (const std::optional<SketchData> sketch = sources_.sketch()) {
      sources_.store(*sketch);
      // XML that was read just now had the DTD joined with each file's internal subset, and the sketch has those.
      verdict = test_validity(*sketch, sources_.gathering().stored_paths().empty() ? "" : sources_.collection.read.dtd,
                              confidence_);
    }
    if (!verdict) return 0;
    print(render_verdict(*verdict, console_.style));
    return verdict->valid ? 0 : 1;
  }

 private:
  Console console_;
  Sources sources_{console_};
  bool exact_ = false;
  double confidence_ = 0.95;
};

}  // namespace

std::unique_ptr<Command> validate_command() { return std::make_unique<ValidateCommand>(); }

}  // namespace statsreduce
