// A binary tree of 1,024 sites, each a thread, at two sizes of data: do messages and merges stay the same size?
//   sites [SITES]
#include <fmt/core.h>

#include "support/documents.hpp"
#include "support/sketching.hpp"
#include "support/threads_as_ranks.hpp"

namespace {

using namespace statsreduce;
using namespace statsreduce::test;

void add_sites(Topology& topology, std::size_t below) {
  const std::size_t site = topology.sites.size() - 1;
  for (const std::size_t size : {below / 2, below - below / 2}) {
    if (size == 0) continue;
    topology.sites[site].children.push_back(topology.sites.size());
    topology.sites.emplace_back().parent = site;
    add_sites(topology, size - 1);
  }
}

}  // namespace

int main(int count, char** arguments) try {
  const std::size_t sites = count > 1 ? std::stoul(arguments[1]) : 1024;
  bool same = true;
  for (const std::size_t rows : {500U, 5000U}) {
    const TempFolder folder;
    Random random(1);
    SketchJob job = job_for({}, {.size = 1 << 20, .nodes = 500});
    add_sites(job.topology, sites - 1);
    for (std::size_t site = 0; site < sites; ++site)
      job.topology.sites[site].shards = {
          {folder.write(fmt::format("{}.xml", site), skewed_rows(random, rows, 50, Law::lognormal))}};
    ClusterRun spread = run_on_ranks(job, sites);
    const double merge_seconds = run_on_ranks(job, 1).costs.slowest_merge_seconds;  // with the CPUs to itself
    SketchData alone = run_alone(job);
    same = same && stored_form(alone) == stored_form(spread.sketch);
    fmt::print("{} sites, {} of XML: same sketch as one process: {}; largest message {}; slowest merge {:.1f} ms\n",
               sites, format_bytes(static_cast<double>(alone.input_bytes())), same,
               format_bytes(static_cast<double>(spread.costs.largest_message)), 1e3 * merge_seconds);
  }
  return same ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
