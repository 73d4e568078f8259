#include "structure/distance.hpp"

#include <array>
#include <cmath>

#include "statistics/tail_bounds.hpp"
#include "structure/shapes.hpp"

namespace statsreduce {
namespace {

/// In standard errors. Thousands of shares are tested at once, so it is high.
constexpr double kBeyondChance = 5.5;

using Pair = std::array<double, 2>;

/// `clumping` is how many occurrences come together, as the items of one record do.
void add_change(std::vector<Change>& changes, std::string what, std::string value, Pair counts, Pair totals,
                double clumping) {
  const Pair shares{totals[0] > 0 ? counts[0] / totals[0] : 0, totals[1] > 0 ? counts[1] / totals[1] : 0};
  if (shares[0] == shares[1]) return;
  const double pooled = (counts[0] + counts[1]) / (totals[0] + totals[1]);
  const double error = std::sqrt(clumping * pooled * (1 / totals[0] + 1 / totals[1]));
  // A few occurrences in the smaller collection are far from normal, so they must be many as well as surprising.
  const bool enough = std::abs(shares[0] - shares[1]) * std::min(totals[0], totals[1]) > 10 * clumping;
  changes.push_back({std::move(what), std::move(value), counts[0], counts[1], shares[0], shares[1],
                     enough && std::abs(shares[0] - shares[1]) > kBeyondChance * error});
}

template <class Map, class Visit>
void for_each_in_either(const Map& a, const Map& b, Visit visit) {
  const typename Map::mapped_type absent{};
  for (const auto& [key, value] : a) visit(key, value, b.contains(key) ? b.at(key) : absent);
  for (const auto& [key, value] : b) {
    if (!a.contains(key)) visit(key, absent, value);
  }
}

class SummaryComparer {
 public:
  explicit SummaryComparer(Comparison& result)
      : result_(result), elements_{static_cast<double>(result.elements_a), static_cast<double>(result.elements_b)} {}

  /// `records` is how many records lie at or above this path.
  void compare(const PathNode& a, const PathNode& b, const std::string& path, double records) {
    const Pair counts{static_cast<double>(a.count), static_cast<double>(b.count)};
    records += static_cast<double>(a.records + b.records);
    const double each = (counts[0] + counts[1]) / std::max(records, 1.0);
    const double clumping = each > 1 && records > 2 ? 3 * each : 1;
    if (!path.empty()) add_change(result_.paths, path, "", counts, elements_, clumping);
    if (path.find('@') == std::string::npos)
      result_.path_distance += std::abs(counts[0] / elements_[0] - counts[1] / elements_[1]);
    compare_values(a.unkeyed, b.unkeyed, path, clumping);
    for_each_in_either(a.keyed, b.keyed, [&](const std::string& key, const FieldStats& one, const FieldStats& other) {
      compare_values(one, other, path + " [@" + key + ']', clumping);
    });
    for_each_in_either(a.children, b.children,
                       [&](const std::string& name, const PathNode& one, const PathNode& other) {
                         compare(one, other, path + '/' + name, records);
                       });
  }

 private:
  void compare_values(const FieldStats& a, const FieldStats& b, const std::string& path, double clumping) {
    const bool dates = a.dates == a.count() && b.dates == b.count();
    const ValueCounts& first = dates ? a.months : a.values;
    const ValueCounts& second = dates ? b.months : b.values;
    const Pair totals{static_cast<double>(a.count()), static_cast<double>(b.count())};
    const bool are_ids =
        2 * first.counts.size() > a.count() && 2 * second.counts.size() > b.count() && first.counts.size() > 3;
    if (first.many || second.many || totals[0] == 0 || totals[1] == 0 || are_ids) return;
    for_each_in_either(first.counts, second.counts,
                       [&](const std::string& value, std::uint64_t one, std::uint64_t other) {
                         add_change(result_.values, path, value, {static_cast<double>(one), static_cast<double>(other)},
                                    totals, clumping);
                       });
  }

  Comparison& result_;
  Pair elements_;
};

/// Counts of each shape in two halves of each of two samples.
using Halves = std::map<std::string, std::array<Pair, 2>>;  // by shape, half and collection

/// The plain L1 distance of two samples is too large, by their noise; that makes it a safe upper bound. For the lower
/// bound, one half chooses which shapes to call commoner in A and the other half measures how much commoner they are.
Interval shape_distance(const Halves& shapes, const std::array<Pair, 2>& sizes, std::array<bool, 2> whole,
                        double confidence) {
  const Pair all{sizes[0][0] + sizes[1][0], sizes[0][1] + sizes[1][1]};
  double plain = 0;
  double held_out = 0;
  double noise = 0;
  for (const auto& [shape, counts] : shapes) {
    const auto lead = [&, &of = counts](std::size_t half) {
      return of[half][0] / sizes[half][0] - of[half][1] / sizes[half][1];
    };
    plain += std::abs((counts[0][0] + counts[1][0]) / all[0] - (counts[0][1] + counts[1][1]) / all[1]);
    held_out += lead(0) > 0 ? lead(1) : -lead(1);
    noise += std::abs(lead(0) - lead(1)) / 2;  // as large as `plain` would be if the collections were the same
  }
  if (whole[0] && whole[1]) return Interval::exactly(plain);
  const Range bounds{held_out - distance_bound(sizes[1][0], sizes[1][1], confidence),
                     plain + distance_bound(all[0], all[1], confidence)};
  const double estimate = std::min(plain, std::max(held_out, std::sqrt(std::max(0.0, plain * plain - noise * noise))));
  return interval_within(std::isnan(estimate) ? plain : estimate,
                         {std::isnan(bounds.low) ? 0 : bounds.low, bounds.high}, {0, 2});
}

void keep_most_telling(std::vector<Change>& changes, std::size_t most, bool exact_counts) {
  // In a sample, a shape that is seen once or twice has not appeared or vanished in any sense.
  if (!exact_counts) std::erase_if(changes, [](const Change& change) { return !change.beyond_chance; });
  std::ranges::stable_sort(changes, std::greater(), [](const Change& change) {
    return std::tuple(change.beyond_chance && change.kind() != "moved",
                      change.beyond_chance || change.kind() != "moved", std::abs(change.share_a - change.share_b));
  });
  changes.resize(std::min(changes.size(), most));
}

}  // namespace

Comparison compare_sketches(const SketchData& a, const SketchData& b, unsigned k, double confidence,
                            std::size_t most_changes) {
  Comparison result{.radius = k,
                    .confidence = confidence,
                    .elements_a = a.summary.elements(),
                    .elements_b = b.summary.elements(),
                    .left_out = a.left_out};
  result.left_out.insert(result.left_out.end(), b.left_out.begin(), b.left_out.end());
  SummaryComparer(result).compare(a.summary, b.summary, "", 0);

  DiscreteFields discrete;
  discrete.add(a.summary);
  discrete.add(b.summary);
  Halves shapes;
  std::array<Pair, 2> sizes{};
  std::array<bool, 2> whole{};
  for (std::size_t side = 0; side < 2; ++side) {
    const LabelledSample sample = label_nodes(side == 0 ? a : b, discrete, k);
    whole[side] = sample.sampled == sample.population;
    for (const Occurrence& node : sample.occurrences) {
      const std::size_t half = scramble(node.begin) % 2;
      ++shapes[sample.labels[node.label]][half][side];
      ++sizes[half][side];
    }
  }
  result.distance = shape_distance(shapes, sizes, whole, confidence);
  for (const auto& [shape, counts] : shapes) {
    add_change(result.shapes, shape, "", {counts[0][0] + counts[1][0], counts[0][1] + counts[1][1]},
               {sizes[0][0] + sizes[1][0], sizes[0][1] + sizes[1][1]}, 1);
  }
  const auto none_beyond_chance = [](const std::vector<Change>& changes) {
    return std::ranges::none_of(changes, &Change::beyond_chance);
  };
  result.indistinguishable = result.distance.low == 0.0 && none_beyond_chance(result.paths) &&
                             none_beyond_chance(result.values) && none_beyond_chance(result.shapes);
  keep_most_telling(result.paths, most_changes, true);
  keep_most_telling(result.values, most_changes, true);
  keep_most_telling(result.shapes, most_changes, whole[0] && whole[1]);
  return result;
}

}  // namespace statsreduce
