#include <fmt/core.h>
#include "query/analysis/unsampled_weight.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"
#include "tree/sampled_batches.hpp"

namespace statsreduce::test {
namespace {

/// What is known of a query before any unit is evaluated.
struct Analysis {
  Analysis(const SketchData& sketch, const Query& query)
      : plan(query),
        index(sketch.summary),
        reach(plan, sketch, index, Evidence::records, {DropRule(sketch.options.drop, sketch.options.size)}, &sketch) {}

  [[nodiscard]] std::vector<std::string> paths(const Facts& facts) const {
    std::vector<std::string> texts;
    for (const Place& place : facts.places) texts.push_back(index.text(place.path));
    return texts;
  }

  QueryPlan plan;
  PathIndex index;
  Reach reach;
};

constexpr int kSales = 6000;

double price_of(int sale) { return 1 + sale * 7919 % 1000; }

class Shop : public testing::Test {
 protected:
  static std::string sales() {
    std::string xml = "<shop>";
    for (int i = 0; i < kSales; ++i) {
      xml +=
          fmt::format("<sale town='{}' price='{}'><note>{}</note>{}</sale>", i % 3 == 0 ? "Oslo" : "Lima", price_of(i),
                      i == 77 ? "soon" : "5", repeat("<item><note>x</note></item>", static_cast<unsigned>(i % 3)));
    }
    return xml + "</shop>";
  }

  TempFolder folder;
  std::string file = folder.write("a.xml", sales());
  SketchData sketch = sketch_of(file, {.size = 30000});
};

TEST_F(Shop, ReachFindsThePathsAndRangesOfEachPart) {
  const Analysis found(sketch, {.base = "//sale", .by = {".//note"}, .aggregates = {{Aggregate::sum, "@price * 2"}}});
  EXPECT_EQ(found.paths(found.reach.base), std::vector<std::string>{"/shop/sale"});
  EXPECT_EQ(found.paths(found.reach.dimensions[0]),
            (std::vector<std::string>{"/shop/sale/item/note", "/shop/sale/note"}));
  EXPECT_EQ(std::pair(found.reach.measures[0].low, found.reach.measures[0].high), std::pair(2.0, 2000.0));
  EXPECT_EQ(found.reach.refusal, "");
}

TEST_F(Shop, ReachSeesWhatNoSampleCanAnswer) {
  EXPECT_NE(Analysis(sketch, {.base = "//sale[following-sibling::sale]"}).reach.refusal, "");
  const Analysis text(sketch, {.base = "//sale", .aggregates = {{Aggregate::sum, "note"}}});
  EXPECT_EQ(text.reach.unreadable.value_or(Obstacles::Unreadable{}).value, "soon");
  EXPECT_TRUE(refuses([&] { Analysis(sketch, {.base = "//sail"}); }, Fault::usage, "//sail matches nothing"));
  const SketchData dropped = sketch_of(file, {.size = 30000, .drop = {"note"}});
  EXPECT_TRUE(Analysis(dropped, {.base = "//sale", .by = {"note"}}).reach.refused_for_dropped);
  EXPECT_FALSE(Analysis(dropped, {.base = "//sale", .by = {"string-length(note)"}}).reach.refused_for_dropped);
}

TEST_F(Shop, SummaryBoundsAreExactWithoutAFilterAndHoldWithOne) {
  const std::array<std::string_view, 1> oslo{"Oslo"};
  const Analysis all(sketch, {.base = "//sale", .by = {"@town"}});
  const Range exact = SummaryBounds(all.reach).count(oslo);
  EXPECT_EQ(std::pair(exact.low, exact.high), std::pair(2000.0, 2000.0));
  const Analysis some(sketch, {.base = "//sale[@price > 500]", .by = {"@town"}});
  const Range loose = SummaryBounds(some.reach).count(oslo);
  EXPECT_EQ(std::pair(loose.low, loose.high), std::pair(0.0, 2000.0));
}

/// No discarded unit can be seen, but a kept one whose probability is below 1 is one that might have been.
TEST_F(Shop, UnsampledWeightBoundsEveryUnitThatCouldHaveBeenDiscarded) {
  const Analysis found(sketch, {.base = "//sale", .aggregates = {{Aggregate::sum, "@price"}}});
  const UnsampledWeight bound(found.reach, sketch);
  double of_count = 0;
  double of_price = 0;
  const Projection everything = Projection::everything(TextNodes::none);
  const SampledBlocks blocks(sketch, found.reach.level);
  ASSERT_EQ(blocks.size(), 1);
  blocks.for_each_batch(0, everything, [&](const Batch& batch) {
    for (const UnitNodes& unit : batch.units) {
      if (unit.probability == 1 || batch.tree[unit.root()].name() != "sale") continue;
      const double price = std::stod(std::string(batch.tree[unit.root() + 2].raw()));
      of_count = std::max(of_count, 1 / unit.probability);
      of_price = std::max(of_price, price / unit.probability);
    }
  });
  const double count_bound = bound.of_count({});
  const double price_bound = bound.of_measure(0, count_bound).positive;
  EXPECT_LE(of_count, count_bound * (1 + 1e-9));
  EXPECT_LE(of_price, price_bound * (1 + 1e-9));
  EXPECT_GT(of_count, count_bound / 2);
  EXPECT_GT(of_price, price_bound / 2);
}

}  // namespace
}  // namespace statsreduce::test
