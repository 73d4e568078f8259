#include <fmt/core.h>

#include "pass/checkpoint.hpp"
#include "structure/shapes.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"
#include "support/threads_as_ranks.hpp"
#include "tree/node_trees.hpp"

namespace statsreduce::test {
namespace {

/// A random tree of sites, whose shards include their children's at random places.
struct Cluster {
  SketchJob job = job_for({});
  std::string composed;

  Cluster(const TempFolder& folder, Random& random, std::size_t sites, std::size_t depth, std::size_t elements) {
    job.settings.rule = tiny_units(80);
    job.policy.least_piece = 400;
    composed = add_site(folder, random, sites - 1, depth, elements);
  }

  std::string add_site(const TempFolder& folder, Random& random, std::size_t below, std::size_t depth,
                       std::size_t elements) {
    const std::size_t site = job.topology.sites.size() - 1;
    std::string own = plain_document(random, 1 + random.below(elements));
    std::string whole = own;
    std::map<std::size_t, std::pair<std::string, std::string>, std::greater<>> inclusions;
    while (below > 0 && depth > 0) {
      const std::size_t size = depth == 1 ? 1 : 1 + random.below(below);
      const std::size_t child = job.topology.sites.size();
      job.topology.sites[site].children.push_back(child);
      job.topology.sites.emplace_back().parent = site;
      const std::string subtree = add_site(folder, random, size - 1, depth - 1, elements);
      std::size_t at = own.find('<', 1 + random.below(own.rfind('<')));
      while (own.compare(at, 3, "</c") == 0 || own.compare(at, 3, "</d") == 0) at = own.find('<', at + 1);
      inclusions[at].first += fmt::format("<xi:include href='{}.xml'><fallback/></xi:include>", child);
      inclusions[at].second += subtree;
      below -= size;
    }
    for (const auto& [at, leaf] : inclusions) {
      own.insert(at, leaf.first);
      whole.insert(at, leaf.second);
    }
    job.topology.sites[site].shards = {{folder.write(fmt::format("{}.xml", site), own)}};
    return whole;
  }
};

std::map<std::string, double> ustat_of(const SketchData& sketch, unsigned k, unsigned p) {
  DiscreteFields discrete;
  discrete.add(sketch.summary);
  std::map<std::string, double> densities;
  for (const Coefficient& row : estimate_ustat(label_nodes(sketch, discrete, k), p, SIZE_MAX, 0.95).rows) {
    densities[testing::PrintToString(row.labels) + row.relations] = estimate_of(row.density);
  }
  return densities;
}

TEST(Reduction, GivesOneSketchOnAnyRanksAndThreads) {
  const TempFolder folder;
  Random random(1);
  Cluster cluster(folder, random, 7, 3, 600);
  cluster.job.sketch = {.size = 6000, .nodes = 150};
  SketchData alone = run_alone(cluster.job);
  for (const std::size_t ranks : {1U, 2U, 3U, 7U, 16U}) {
    for (const unsigned threads : {1U, 4U}) {
      ClusterRun run = run_on_ranks(cluster.job, ranks, threads);
      EXPECT_TRUE(stored_form(run.sketch) == stored_form(alone)) << ranks << " ranks, " << threads << " threads";
    }
  }
}

TEST(Reduction, SendsOnlyAlongTheTopologysEdges) {
  const TempFolder folder;
  Random random(2);
  const Cluster cluster(folder, random, 20, 5, 5);
  std::set<std::pair<std::size_t, std::size_t>> edges;
  for (std::size_t site = 1; site < 20; ++site) edges.emplace(site, cluster.job.topology.sites[site].parent);
  EXPECT_EQ(run_on_ranks(cluster.job, 20).edges, edges);
}

TEST(Reduction, MergesWithinAHostAndThenWithinASwitch) {
  const TempFolder folder;
  SketchJob job = job_for({folder.write("a.xml", "<a/>")});
  job.topology.switches = parse_slurm_topology(
      "SwitchName=s1 Nodes=n[0,2]\nswitchname=s2 nodes=n1,n3 # a comment\nSwitchName=top Switches=s[1-2]",
      "topology.conf");
  const ClusterRun run = run_on_ranks(job, 8, 1, [](std::size_t rank) { return fmt::format("n{}", rank % 4); });
  EXPECT_EQ(run.edges,
            (std::set<std::pair<std::size_t, std::size_t>>{{4, 0}, {5, 1}, {6, 2}, {7, 3}, {2, 0}, {3, 1}, {1, 0}}));
  job.linear = true;
  EXPECT_EQ(run_on_ranks(job, 5).edges,
            (std::set<std::pair<std::size_t, std::size_t>>{{3, 1}, {1, 0}, {4, 2}, {2, 0}}));
  EXPECT_EQ(expand_host_list("tux[08-10,3],r[1-2]n[1]"),
            (std::vector<std::string>{"tux08", "tux09", "tux10", "tux3", "r1n1", "r2n1"}));
}

TEST(SlurmTopology, HasContinuedLinesAndBlocks) {
  using Switches = std::map<std::string, std::vector<std::string>>;
  EXPECT_EQ(parse_slurm_topology("SwitchName=s \\\r\n  Nodes=a,\\\n  b\nSwitchName=top Switches=s", "topology.conf"),
            (Switches{{"a", {"top", "s"}}, {"b", {"top", "s"}}}));
  EXPECT_EQ(
      parse_slurm_topology("BlockName=one Nodes=n[1-2]\nBlockName=two Nodes=n3\nBlockSizes=2,4\n", "topology.conf"),
      (Switches{{"n1", {"one"}}, {"n2", {"one"}}, {"n3", {"two"}}}));
}

TEST(Composition, IsTheComposedTreeWhenTheSampleHoldsEverything) {
  for (std::size_t depth = 0; depth <= 6; ++depth) {
    const TempFolder folder;
    Random random(depth);
    const Cluster cluster(folder, random, 9, depth, 14);
    const SketchData merged = run_on_ranks(cluster.job, 3, 2).sketch;
    const SketchData composed = sketch_of(folder.write("composed.xml", cluster.composed));
    for (const auto& [k, p] : {std::pair(4U, 1U), {1U, 2U}, {0U, 3U}})
      EXPECT_EQ(ustat_of(merged, k, p), ustat_of(composed, k, p)) << depth;
    for (const Query& query :
         {Query{.base = "//*", .by = {"count(ancestor::*)", "../@w"}},
          Query{.base = "//*[.//d]", .by = {"name()"}, .from_nodes = true}, Query{.base = "//*", .by = {"."}},
          Query{.base = "//*", .by = {"name()"}, .aggregates = {{Aggregate::sum, "count(.//*)"}}}}) {
      EXPECT_TRUE(std::ranges::equal(ask(merged, query).rows, ask(composed, query).rows,
                                     [](const Row& one, const Row& other) {
                                       return one.key == other.key &&
                                              one.values[0].estimate == other.values[0].estimate;
                                     }))
          << depth << query.by[0];
    }
  }
}

TEST(Composition, HasAnErrorThatDoesNotGrowWithDepth) {
  for (std::size_t depth = 0; depth <= 6; ++depth) {
    const TempFolder folder;
    Random random(depth);
    Cluster cluster(folder, random, 12, depth, depth == 0 ? 12000 : 1000);
    std::map<std::string, double> truth =
        ustat_of(sketch_of(folder.write("composed.xml", cluster.composed), {.nodes = 20000}), 0, 1);
    double error = 0;
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      cluster.job.sketch = {.size = 1000, .seed = seed, .nodes = 500};
      std::map<std::string, double> estimate = ustat_of(run_alone(cluster.job), 0, 1);
      for (const auto& [label, density] : truth) error += std::abs(estimate[label] - density) / 10;
    }
    EXPECT_LT(error, std::sqrt(static_cast<double>(truth.size()) / 500))
        << depth;  // what one site's sample of 500 allows
  }
}

TEST(Composition, MatchesTheInterpolationFormula) {
  // A site whose leaf has V above it, H⁻ before it and H⁺ after it, with one child site. The paper omits the h terms.
  const TempFolder folder;
  SketchJob job = job_for({folder.write(
      "i.xml", "<v>" + repeat("<before/>", 30) + "<include href='j.xml'/>" + repeat("<after/>", 20) + "</v>")});
  job.topology.sites[0].children = {1};
  job.topology.sites.push_back({0, {}, {{folder.write("j.xml", "<j>" + repeat("<j/>", 48) + "</j>")}}});
  std::map<std::string, double> pairs = ustat_of(run_alone(job), 0, 2);
  const double sites_weight = 2.0 * 51 * 49 / (100 * 99);
  EXPECT_NEAR(pairs[R"({ "v", "j" }v)"], sites_weight * 1 / 51, 1e-12);
  EXPECT_NEAR(pairs[R"({ "before", "j" }h)"], sites_weight * 30 / 51, 1e-12);
  EXPECT_NEAR(pairs[R"({ "j", "after" }h)"], sites_weight * 20 / 51, 1e-12);
}

TEST(Checkpoint, ResumesFromAnySubsetOfItsPartsOnOtherThreads) {
  const TempFolder folder;
  Random random(3);
  SketchJob job = job_for({folder.write("a.xml", plain_document(random, 4000)),
                           folder.write("b.xml", hostile_document(random, 300)), folder.write("c.xml", "<c/>")},
                          {.size = 5000, .nodes = 50});
  job.settings.rule = tiny_units(200);
  job.settings.scan.batch_bytes = 3000;
  job.policy.least_piece = 5000;
  SketchData unbroken = run_alone(job);
  job.checkpoint = folder.path("parts");
  job.policy.checkpoint_seconds = 0;
  std::filesystem::create_directory(job.checkpoint);
  std::uint64_t resumed = 0;
  for (unsigned round = 0; round < 8; ++round) {
    ClusterRun run = run_on_ranks(job, 1 + round % 3, 1 + round % 2);
    ASSERT_TRUE(stored_form(run.sketch) == stored_form(unbroken)) << round;
    resumed += run.costs.resumed_parts;
    for (const auto& part : std::filesystem::directory_iterator(job.checkpoint)) {
      if (random.below(12) == 0) std::filesystem::resize_file(part, 3);
    }
  }
  EXPECT_GT(resumed, 100);
}

}  // namespace
}  // namespace statsreduce::test
