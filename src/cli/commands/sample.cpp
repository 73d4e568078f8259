#include "base/text.hpp"
#include "cli/sources.hpp"

namespace statsreduce {
namespace {

class SampleCommand final : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"sample",
            "Write the kept records as XML, each with its weight",
            {"statsreduce sample dump.srk --size 1M -o extract.xml"}};
  }

  void declare(Options& options) override {
    options.text("-o,--output", "FILE", "Where to write the XML (default: standard output)", output_);
    sources_.declare(options);
    console_.declare(options, false);
  }

  int run(Transport& transport) override {
    if (!sources_.open(transport)) return 0;
    std::optional<OutputFile> file;
    sources_.open_output(output_, OutputKind::sample, file);
    const std::optional<Sketch> sketch = sources_.sketch();
    if (!sketch) return 0;
    if (file) {
      sketch->write_sample([&](std::string_view xml) { file->write(xml); });
      file->commit();
    } else {
      sketch->write_sample(
          [&](std::string_view xml) { print(console_.style.terminal ? printable_lines(xml) : std::string(xml)); });
    }
    return 0;
  }

 private:
  Console console_;
  Sources sources_{console_};
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> sample_command() { return std::make_unique<SampleCommand>(); }

}  // namespace statsreduce
