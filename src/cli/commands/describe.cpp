#include "cli/sources.hpp"

namespace statsreduce {
namespace {

class DescribeCommand final : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"describe",
            "Show every path and attribute, with counts, ranges and commonest values",
            {"statsreduce describe dump.srk", "statsreduce describe dump.xml.gz --save dump.srk"}};
  }

  void declare(Options& options) override {
    options.flag("--all", "List every path, key and file, however many, and each field's commonest values", all_);
    sources_.declare(options);
    console_.declare(options);
  }

  int run(Transport& transport) override {
    if (!sources_.open(transport)) return 0;
    const DescribeOptions wanted{.commonest = all_ || console_.style.format == Format::json};
    if (const std::optional<Sketch> sketch = sources_.sketch())
      print(render_description(sketch->describe(wanted), sources_.as_arguments(), console_.style, all_));
    return 0;
  }

 private:
  Console console_;
  Sources sources_{console_};
  bool all_ = false;
};

}  // namespace

std::unique_ptr<Command> describe_command() { return std::make_unique<DescribeCommand>(); }

}  // namespace statsreduce
