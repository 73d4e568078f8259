#include "profile/histograms.hpp"

#include <cmath>

#include "base/text.hpp"
#include "tree/sampled_batches.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kBins = 24;

void add_to(FieldDescription::Histogram& histogram, double number, double weight) {
  const double low = histogram.low;
  const double high = histogram.high;
  // Amounts that span orders of magnitude would all fall in the first of equal bins.
  histogram.logarithmic = std::max(-low, high) > 300 * std::max({1.0, low, -high});
  // Halves cannot overflow when they are subtracted.
  const auto scaled = [&](double x) { return histogram.logarithmic ? std::asinh(x) : x / 2; };
  const double place = (scaled(number) - scaled(low)) / (scaled(high) - scaled(low));
  const std::size_t bin = place > 0 ? static_cast<std::size_t>(std::min(place, 1.0) * kBins) : 0;
  histogram.bins.resize(kBins);
  histogram.bins[std::min(bin, kBins - 1)] += weight;
}

/// Finds the folded path of each node of a tree, parents first. A path that the summary pooled has none.
class FoldFinder {
 public:
  explicit FoldFinder(PathDescription& documents) : of_node_{&documents} {}

  PathDescription* find(const Tree& tree, NodeId id) {
    of_node_.resize(tree.size());
    of_node_[id] = search(tree, id);
    return of_node_[id];
  }

 private:
  PathDescription* search(const Tree& tree, NodeId id) {
    const Node& node = tree[id];
    PathDescription* parent = of_node_[node.parent];
    if (parent == nullptr || node.path == nullptr) return nullptr;
    for (NodeId above = node.parent; above != 0 && node.kind == Node::element; above = tree[above].parent) {
      if (tree[above].path->local_hash == node.path->local_hash && tree[above].name() == node.name())
        return of_node_[above];
    }
    const auto [known, is_new] = known_.try_emplace({parent, node.path->hash});
    if (is_new) {
      const auto child = std::ranges::find(parent->children, node.path->name, &PathDescription::name);
      if (child != parent->children.end()) known->second = &*child;
    }
    return known->second;
  }

  std::vector<PathDescription*> of_node_;
  std::map<std::pair<const PathDescription*, std::uint64_t>, PathDescription*> known_;  ///< By parent and path.
};

}  // namespace

void add_histograms(PathDescription& documents, const SketchData& sketch) {
  FoldFinder folds(documents);
  std::string scratch;
  for_each_kept_unit(sketch, TextNodes::none, [&](const SampledUnit& unit, const Tree& tree, const UnitNodes& own) {
    std::vector<NodeId> ancestors;
    for (NodeId id = tree[own.root()].parent; id != 0; id = tree[id].parent) ancestors.push_back(id);
    for (; !ancestors.empty(); ancestors.pop_back()) folds.find(tree, ancestors.back());
    for (NodeId id = own.root(); id < own.end; ++id) {
      PathDescription* path = folds.find(tree, id);
      const bool is_leaf = !tree[id].in_parts && tree.first_child(id) == tree.end(id);
      if (path == nullptr || !is_leaf) continue;
      if (!path->field.has_many_values || path->field.numbers == 0) continue;
      const ParsedValue parsed = parse_value(trim(tree.value(id, scratch)));
      if (parsed.kind == ValueKind::number) add_to(path->field.histogram, parsed.number, 1 / unit.probability);
    }
  });
}

}  // namespace statsreduce
