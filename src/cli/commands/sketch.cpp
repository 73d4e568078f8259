#include "cli/sources.hpp"

namespace statsreduce {
namespace {

class SketchCommand final : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"sketch",
            "Read XML once and store a sketch; merge sketches, or add XML to one",
            {"statsreduce sketch dump/*.xml.gz -o dump.srk", "statsreduce sketch dump.srk new/*.xml.gz -o dump.srk",
             "srun --mpi=pmix statsreduce sketch dump/ --checkpoint parts/ -o dump.srk"}};
  }

  void declare(Options& options) override {
    options.text("-o,--output,--save", "FILE", "Where to store the sketch", sources_.save);
    sources_.declare(options);
    options.remove({"--save"});
    console_.declare(options);
  }

  int run(Transport& transport) override {
    if (!sources_.open(transport)) return 0;
    if (sources_.save.empty()) throw AgreedError(Fault::usage, "say where to store the sketch: -o FILE");
    if (const std::optional<Sketch> sketch = sources_.sketch())
      console_.note(fmt::format("Stored {}: {}", sources_.save, render_overview(sketch->overview())));
    return 0;
  }

 private:
  Console console_;
  Sources sources_{console_};
};

}  // namespace

std::unique_ptr<Command> sketch_command() { return std::make_unique<SketchCommand>(); }

}  // namespace statsreduce
