#include "cli/sources.hpp"
#include "options/query_options.hpp"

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
    if (!sources_.open(transport)) return 0;
    Verdict verdict;
    if (exact_) {
      verdict = sources_.without_sketch().validate_exactly();
    } else if (const std::optional<Sketch> sketch = sources_.sketch()) {
      // XML that was read just now had the DTD joined with each file's internal subset, and the sketch has those.
      verdict =
          sketch->validate({sources_.collection().has_stored_sketches() ? sources_.chosen.read.dtd : "", confidence_});
    }
    if (!sources_.has_results()) return 0;
    print(render_verdict(verdict, console_.style));
    return verdict.valid ? 0 : 1;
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
