#include <fmt/core.h>

#include "structure/shapes.hpp"
#include "structure/words.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"
#include "xml/markup.hpp"

namespace statsreduce::test {
namespace {

using Vector = std::map<std::vector<std::string>, double>;  // by labels, and then the relations

Vector vector_of(const Ustat& ustat) {
  Vector densities;
  for (const Coefficient& row : ustat.rows) {
    std::vector<std::string> pattern = row.labels;
    pattern.push_back(row.relations);
    densities[pattern] = estimate_of(row.density);
  }
  return densities;
}

/// Enumerates every tuple. `above` is null for words, whose tuples may repeat a position.
Vector brute_force(const std::vector<std::string>& labels, unsigned p,
                   const std::function<bool(std::size_t, std::size_t)>& above) {
  Vector densities;
  double tuples = 0;
  std::vector<std::size_t> tuple;
  const std::function<void(std::size_t)> extend = [&](std::size_t from) {
    for (std::size_t i = from; i < labels.size() && tuple.size() < p; ++i) {
      tuple.push_back(i);
      extend(above ? i + 1 : i);
      tuple.pop_back();
    }
    if (tuple.size() < p) return;
    std::vector<std::string> pattern(p + 1);
    for (std::size_t i = 0; i < p; ++i) {
      pattern[i] = labels[tuple[i]];
      for (std::size_t j = i + 1; j < p && above; ++j) pattern[p] += above(tuple[i], tuple[j]) ? 'v' : 'h';
    }
    ++densities[pattern];
    ++tuples;
  };
  extend(0);
  for (auto& [pattern, density] : densities) density /= tuples;
  return densities;
}

double distance(Vector one, const Vector& other) {
  for (const auto& [pattern, density] : other) one[pattern] -= density;
  double total = 0;
  for (const auto& [pattern, difference] : one) total += std::abs(difference);
  return total;
}

Ustat word_ustat(const std::vector<std::string>& files, unsigned k, unsigned p, const SketchOptions& options = {}) {
  const auto positions = run_alone(job_for(files), word_pass(k, options.nodes, options.seed), 2);
  return estimate_ustat(label_positions(positions, k), p, SIZE_MAX, 0.95);
}

std::vector<std::string> subwords(const std::string& word, unsigned k) {
  std::vector<std::string> found;
  for (std::size_t i = 0; i + k <= word.size(); ++i) found.push_back(word.substr(i, k));
  return found;
}

/// A tree of bare elements, with its neighbourhoods worked out from first children and next siblings.
struct BareTree {
  std::string xml;
  std::vector<char> names;
  std::vector<std::size_t> ends, parents;

  BareTree(Random& random, std::size_t nodes) { grow(random, nodes, 0); }

  void grow(Random& random, std::size_t nodes, std::size_t parent) {
    const std::size_t id = names.size();
    names.push_back(random.below(3) == 0 ? 'b' : 'a');
    ends.push_back(id + nodes);
    parents.push_back(parent);
    xml += fmt::format("<{}>", names[id]);
    while (names.size() < ends[id])
      grow(random, 1 + random.below(std::min(ends[id] - names.size(), 1 + nodes / 3)), id);
    xml += fmt::format("</{}>", names[id]);
  }

  [[nodiscard]] std::string shape(std::size_t id, unsigned k) const {
    std::string text(1, names[id]);
    if (k > 0 && ends[id] > id + 1) text += '(' + shape(id + 1, k - 1) + ')';
    return k > 0 && id > 0 && ends[id] < ends[parents[id]] ? text + ", " + shape(ends[id], k - 1) : text;
  }

  [[nodiscard]] Vector ustat(unsigned k, unsigned p) const {
    std::vector<std::string> labels;
    for (std::size_t id = 0; id < names.size(); ++id) labels.push_back(shape(id, k));
    return brute_force(labels, p, [&](std::size_t upper, std::size_t lower) { return lower < ends[upper]; });
  }
};

TEST(Words, ThePapersExample) {
  const TempFolder folder;
  const std::string file = folder.write("w", "000111\n");
  EXPECT_LT(distance(vector_of(word_ustat({file}, 2, 1)), {{{"00", ""}, 0.4}, {{"01", ""}, 0.2}, {{"11", ""}, 0.4}}),
            1e-12);
  Vector pairs = vector_of(word_ustat({file}, 2, 2));
  EXPECT_DOUBLE_EQ((pairs[{"00", "00", ""}]), 3.0 / 15);
  EXPECT_DOUBLE_EQ((pairs[{"00", "01", ""}]), 2.0 / 15);
  EXPECT_FALSE(pairs.contains({"11", "00", ""}));
}

TEST(Ustat, EqualsBruteForceForEveryRadiusAndOrder) {
  const TempFolder folder;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    std::string word;
    for (int i = 0; i < 25; ++i) word += random.below(3) == 0 ? 'b' : 'a';
    const std::vector files{folder.write("1", word.substr(0, 9)), folder.write("2", word.substr(9, 1)),
                            folder.write("3", word.substr(10))};
    const BareTree tree(random, 28);
    SketchJob job = job_for({folder.write("a.xml", tree.xml)});
    job.settings.rule = tiny_units(20);
    job.settings.scan.batch_bytes = 16;
    const SketchData sketch = run_alone(job);
    for (unsigned p = 1; p <= 3; ++p) {
      for (unsigned k = 0; k <= 4; ++k) {
        EXPECT_LT(distance(vector_of(word_ustat(files, k + 1, p)), brute_force(subwords(word, k + 1), p, {})), 1e-9)
            << word << k << p;
        EXPECT_LT(distance(vector_of(estimate_ustat(label_nodes(sketch, {}, k), p, SIZE_MAX, 0.95)), tree.ustat(k, p)),
                  1e-9)
            << tree.xml << k << p;
      }
    }
  }
}

TEST(Ustat, FromASampleIsUnbiasedAndItsIntervalsHold) {
  const TempFolder folder;
  Random random(1);
  const BareTree tree(random, 150);
  const std::string word = repeat("aab", 20) + repeat("b", 30) + repeat("ab", 25);
  const std::string tree_file = folder.write("a.xml", tree.xml);
  const std::string word_file = folder.write("w", word);
  for (const auto& [words, p] : {std::pair(true, 2U), {true, 3U}, {false, 1U}, {false, 2U}, {false, 3U}}) {
    Vector truth = words ? brute_force(subwords(word, 1), p, {}) : tree.ustat(0, p);
    Vector mean;
    double intervals = 0;
    double covered = 0;
    int within_l1 = 0;
    constexpr int seeds = 300;
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
      const SketchOptions options{.size = 100, .seed = seed, .nodes = 30};
      const Ustat ustat = words ? word_ustat({word_file}, 1, p, options)
                                : estimate_ustat(label_nodes(sketch_of(tree_file, options), {}, 0), p, SIZE_MAX, 0.95);
      for (const auto& [pattern, density] : vector_of(ustat)) mean[pattern] += density / seeds;
      for (Coefficient row : ustat.rows) {
        row.labels.push_back(row.relations);
        ++intervals;
        covered += covers(row.density, truth[row.labels]) ? 1 : 0;
      }
      within_l1 += distance(vector_of(ustat), truth) <= ustat.l1_error ? 1 : 0;
    }
    EXPECT_GE(within_l1, 0.95 * seeds) << words << p;
    EXPECT_LT(distance(mean, truth), 0.06) << words << p;
    EXPECT_GT(covered / intervals, 0.94) << words << p;
  }
}

TEST(Ustat, ListsTheLargestCoefficientsAndTheMassLeftOut) {
  const TempFolder folder;
  Random random(2);
  const BareTree tree(random, 60);
  std::vector<double> all;
  for (const auto& [pattern, density] : tree.ustat(2, 3)) all.push_back(density);
  std::ranges::sort(all, std::greater());
  const Ustat top = estimate_ustat(label_nodes(sketch_of(folder.write("a.xml", tree.xml)), {}, 2), 3, 10, 0.95);
  ASSERT_EQ(top.rows.size(), 10);
  double mass = 0;
  for (std::size_t i = 0; i < 10; ++i) {
    EXPECT_NEAR(estimate_of(top.rows[i].density), all[i], 1e-12);
    mass += all[i];
  }
  EXPECT_NEAR(top.mass_left_out, 1 - mass, 1e-9);
}

}  // namespace
}  // namespace statsreduce::test
