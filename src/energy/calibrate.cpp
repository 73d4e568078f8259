#include "energy/calibrate.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/clock.hpp"
#include "base/cpus.hpp"
#include "base/fail.hpp"
#include "stream/count_min.hpp"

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
Timing time_query(const Problem& problem, const RunWindows& run, double ratio, std::uint32_t width, unsigned threads) {
  WindowQuery query = problem.query.value_or(WindowQuery{});
  query.sides[0].ratio = query.sides[1].ratio = ratio;
  query.width = width;
  std::array<Timing, 3> runs;
  for (Timing& timing : runs) {
    const auto start = Clock::now();
    timing.records = static_cast<double>(run(query, problem.data, threads));
    timing.seconds = seconds_since(start);
  }
  std::ranges::sort(runs, {}, &Timing::seconds);
  return runs[1];
}

double seconds_per_cell() {
  const Grid grid{1 << 14, 4};
  Counters cells(grid.cells(), 1);
  constexpr int rounds = 200;
  const auto start = Clock::now();
  for (int round = 0; round < rounds; ++round) cells[0] = row_products(grid, cells, cells).back().left;
  return 3 * seconds_since(start) / rounds / static_cast<double>(grid.cells());  // for the estimate and both bounds
}

}  // namespace

void calibrate(Problem& problem, const RunWindows& run) {
  if (!problem.query || problem.data == "-")
    fail(Fault::usage,
         "--calibrate runs the real query, so the file needs a `stream:` section whose `source:` is a sample of the "
         "data");
  const unsigned cpus = std::min(available_cpus(), problem.machine.cores);
  const Timing discarding = time_query(problem, run, kLowRatio, kNarrow, 1);
  const double keeping = time_query(problem, run, 1, kNarrow, 1).seconds;
  const double wide = time_query(problem, run, 1, kNarrow << kDoublings, 1).seconds;
  const double parallel = cpus > 1 ? time_query(problem, run, 1, kNarrow, cpus).seconds : keeping;
  const double sketching = std::max(keeping - discarding.seconds, 0.01 * keeping);
  for (Operator& op : problem.operators) {
    // Operators of one kind on one stream share what was measured for that kind.
    const auto alike = std::ranges::count_if(
        problem.operators, [&](const Operator& other) { return other.kind == op.kind && other.source == op.source; });
    const double of_all_records = op.kind == Operator::scan ? discarding.seconds : sketching;
    const double each = op.kind == Operator::answer ? seconds_per_cell() : of_all_records / discarding.records;
    op.seconds_per_item = each / static_cast<double>(alike);
    op.per_doubling = op.kind == Operator::sketch ? std::max(0.0, (wide - keeping) / sketching / kDoublings) : 0;
    if (cpus > 1)
      op.serial = op.kind == Operator::answer
                      ? 1
                      : std::clamp((parallel / keeping * cpus - 1) / (cpus - 1), 0.0, 1.0);  // Amdahl
  }
}

}  // namespace statsreduce
