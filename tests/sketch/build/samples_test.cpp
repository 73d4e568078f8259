#include <fmt/core.h>
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

/// A sketch that is far too large weighs every unit for every feature. The scan's bounds must lose none that it keeps.
TEST(Sketch, SkipsOnlyUnitsThatNoFeatureWouldKeep) {
  const TempFolder folder;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    std::string xml = "<r>";
    for (int i = 0; i < 6000; ++i) {
      if (seed < 2) {  // no values, and sizes that say nothing of the elements
        xml += "\n<a>" + (i % 10 == 0 ? repeat("<b/>", 25) : "<b/>" + repeat(" ", 96));
      } else {
        xml += fmt::format("\n<a id='{}' d='{}'>", 1000 + i * 7919 % 6000, format_time(random.uniform() * 3e7));
      }
      while (seed >= 2 && random.below(3) > 0) {
        xml += fmt::format("<t k='key{0}' v='{1}'/><x{2}>{3:.2f}</x{2}>", random.below(3),
                           random.below(1 + random.below(9)), random.below(1 + random.below(4)),
                           std::exp(3 * random.normal()) * (seed % 2 == 0 ? 1 : random.normal()));
      }
      xml += "</a>";
    }
    const std::string file = folder.write("a.xml", xml + "</r>");
    SketchJob job = job_for({file}, {.size = 20000, .seed = seed, .nodes = 50});
    job.settings.scan.batch_bytes = 3000;
    SketchData screened = run_alone(job);
    SketchData weighed = sketch_of(file, {.size = 1ULL << 36, .seed = seed, .nodes = 100000});
    weighed.append(SketchData(job.sketch));
    EXPECT_TRUE(stored_form(screened) == stored_form(weighed)) << seed;
  }
}

TEST(NodeSample, IsUniform) {
  const TempFolder folder;
  Random random(1);
  SketchJob job = job_for({folder.write("a.xml", plain_document(random, 199))}, {.size = 1000, .nodes = 20});
  job.settings.rule = tiny_units(150);  // containers, single leaves and records of many nodes
  std::map<std::uint64_t, double> drawn;
  constexpr int runs = 1500;
  for (job.sketch.seed = 0; job.sketch.seed < runs; ++job.sketch.seed) {
    const SketchData sketch = run_alone(job);
    ASSERT_EQ(sketch.nodes->kept.entries().size(), 20);
    for (const auto& entry : sketch.nodes->kept.entries()) ++drawn[entry.item.begin];
  }
  ASSERT_EQ(drawn.size(), 200);
  double chi_square = 0;
  for (const auto& [node, times] : drawn) chi_square += std::pow(times - runs * 0.1, 2) / (runs * 0.1 * 0.9);
  EXPECT_NEAR(chi_square, 199, 4.5 * std::sqrt(2 * 199));
}

}  // namespace
}  // namespace statsreduce::test
