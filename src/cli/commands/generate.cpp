#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/console.hpp"
#include "statsreduce/example.hpp"

namespace statsreduce {
namespace {

class GenerateCommand final : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"generate",
            "Write example shards, with their topology, DTD, queries and exact answers",
            {"statsreduce generate", "statsreduce generate -o big --records 10000000"}};
  }

  void declare(Options& options) override {
    options.text("-o,--output", "DIR", "The folder to write (default example)", folder_);
    options.whole("--records", "N", fmt::format("Orders in all (default {})", records_), {1, 1'000'000'000'000},
                  records_);
    options.whole("--seed", "N", "Seed of the data (default 1)", {0, UINT64_MAX}, seed_);
    console_.declare(options, false);
  }

  int run(Transport& transport) override {
    if (transport.rank() != 0) return 0;
    const std::uint64_t bytes = generate_orders(folder_, records_, seed_);
    console_.note(fmt::format("Wrote {} ({}) to {}/, with cluster.yaml, queries.yaml, orders.dtd and answers.json.",
                              count_of(records_, "order"), format_bytes(static_cast<double>(bytes)), folder_));
    return 0;
  }

 private:
  Console console_;
  std::string folder_ = "example";
  std::uint64_t records_ = 1'000'000;
  std::uint64_t seed_ = 1;
};

}  // namespace

std::unique_ptr<Command> generate_command() { return std::make_unique<GenerateCommand>(); }

}  // namespace statsreduce
