#include "sketch/model/reservoir.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

TEST(Reservoir, KeepsThePrefixThatFitsHoweverItIsMerged) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const std::uint64_t allowance = random.below(3000);
    std::vector<Reservoir<int>::Entry> all;
    std::array<Reservoir<int>, 3> parts;
    for (int i = 0; i < 1000; ++i) {
      all.push_back(
          {std::exp(3 * random.normal()) / random.uniform(), static_cast<std::uint32_t>(1 + random.below(40)), i});
      parts[random.below(3)].add(all.back(), allowance);
    }
    parts[1].merge(std::move(parts[2]));
    parts[0].merge(std::move(parts[1]));
    parts[0].trim(allowance);
    std::ranges::sort(all, std::greater(), &Reservoir<int>::Entry::priority);
    std::size_t fitting = 0;
    for (std::uint64_t charged = 0; (charged += all[fitting].charge) <= allowance;) ++fitting;
    EXPECT_EQ(parts[0].entries().size(), fitting);
    EXPECT_EQ(parts[0].threshold(), all[fitting].priority);
  }
}

TEST(Sketch, MergesAtTheSmallerSizeAsOnePassWould) {
  const TempFolder folder;
  Random random(2);
  const std::string first = folder.write("a.xml", skewed_rows(random, 5000, 30, Law::pareto));
  const std::string second = folder.write("b.xml", skewed_rows(random, 3000, 60, Law::spiky));
  SketchData merged = sketch_of(first, {.size = 90000, .nodes = 400});
  merged.append(sketch_of(second, {.size = 30000, .nodes = 100}));
  SketchData together = run_alone(job_for({first, second}, {.size = 30000, .nodes = 100}));
  EXPECT_TRUE(stored_form(merged) == stored_form(together));
  EXPECT_TRUE(refuses([&] { merged.append(sketch_of(first)); }, Fault::usage, "a.xml is in both sketches"));
  EXPECT_TRUE(refuses([&] { merged.append(SketchData({.seed = 2})); }, Fault::usage, "--seed"));
}

}  // namespace
}  // namespace statsreduce::test
