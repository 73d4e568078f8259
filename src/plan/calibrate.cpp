#include "plan/calibrate.hpp"

#include "base/clock.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "stream/window_job.hpp"

namespace statsreduce {
namespace {

constexpr double kLowRatio = 0.001;
constexpr std::uint32_t kNarrow = 256;
constexpr int kDoublings = 6;

struct Timing {
  double seconds = HUGE_VAL;
  double records = 0;
};

/// The middle of three runs.
Timing time_query(const Problem& problem, WindowQuery query, double ratio, std::uint32_t width, unsigned threads) {
  query.sides[0].ratio = query.sides[1].ratio = ratio;
  query.width = width;
  std::array<Timing, 3> runs;
  for (Timing& run : runs) {
    Transport alone;
    Gathering main({.sources = {problem.data}, .read = {threads}}, alone);
    WindowJob job(query, 1);
    const auto start = Clock::now();
    job.run(main, alone, run_silently);
    run = {seconds_since(start), static_cast<double>(job.records[0] + job.records[1])};
  }
  std::ranges::sort(runs, {}, &Timing::seconds);
  return runs[1];
}

double seconds_per_cell() {
  const Grid grid{1 << 14, 4};
  Cells cells(grid.cells(), 1);
  constexpr int rounds = 200;
  const auto start = Clock::now();
  for (int round = 0; round < rounds; ++round) cells[0] = row_products(grid, cells, cells).back().left;
  return 3 * seconds_since(start) / rounds / static_cast<double>(grid.cells());  // for the estimate and both bounds
}

}  // namespace

void calibrate(Problem& problem) {
  if (!problem.query || problem.data == "-")
    fail(Fault::usage,
         "--calibrate runs the real query, so the file needs a `stream:` section whose `source:` is a sample of the "
         "data");
  const WindowQuery& query = *problem.query;
  const unsigned cpus = std::min(available_cpus(), problem.machine.cores);
  const Timing dropping = time_query(problem, query, kLowRatio, kNarrow, 1);
  const double keeping = time_query(problem, query, 1, kNarrow, 1).seconds;
  const double wide = time_query(problem, query, 1, kNarrow << kDoublings, 1).seconds;
  const double parallel = cpus > 1 ? time_query(problem, query, 1, kNarrow, cpus).seconds : keeping;
  const double sketching = std::max(keeping - dropping.seconds, 0.01 * keeping);
  for (Operator& step : problem.operators) {
    // Operators of one kind on one stream share what was measured for that kind.
    const auto alike = std::ranges::count_if(problem.operators, [&](const Operator& other) {
      return other.kind == step.kind && other.source == step.source;
    });
    const double each = step.kind == Operator::answer
                            ? seconds_per_cell()
                            : (step.kind == Operator::scan ? dropping.seconds : sketching) / dropping.records;
    step.seconds_per_item = each / static_cast<double>(alike);
    step.per_doubling = step.kind == Operator::sketch ? std::max(0.0, (wide - keeping) / sketching / kDoublings) : 0;
    if (cpus > 1)
      step.serial = step.kind == Operator::answer
                        ? 1
                        : std::clamp((parallel / keeping * cpus - 1) / (cpus - 1), 0.0, 1.0);  // Amdahl
  }
}

}  // namespace statsreduce
