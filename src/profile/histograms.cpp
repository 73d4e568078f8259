#include "profile/histograms.hpp"

#include <cmath>

#include "base/text.hpp"
#include "tree/sampled_units.hpp"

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
  FoldFinder(const Tree& tree, PathDescription& documents) : tree_(tree), of_node_{&documents} {}

  PathDescription* find(NodeId id) {
    of_node_.resize(tree_.size());
    of_node_[id] = search(id);
    return of_node_[id];
  }

 private:
  PathDescription* search(NodeId id) {
    const Node& node = tree_[id];
    PathDescription* parent = of_node_[node.parent];
    if (parent == nullptr || node.path == nullptr) return nullptr;
    for (NodeId above = node.parent; above != 0 && node.kind == Node::element; above = tree_[above].parent) {
      if (tree_[above].path->local_hash == node.path->local_hash && tree_[above].name() == node.name())
        return of_node_[above];
    }
    const auto [known, is_new] = known_.try_emplace({parent, node.path->hash});
    if (is_new) {
      const auto child = std::ranges::find(parent->children, node.path->name, &PathDescription::name);
      if (child != parent->children.end()) known->second = &*child;
    }
    return known->second;
  }

  const Tree& tree_;
  std::vector<PathDescription*> of_node_;
  std::map<std::pair<const PathDescription*, std::uint64_t>, PathDescription*> known_;  ///< By parent and path.
};

}  // namespace

void add_histograms(PathDescription& documents, const SketchData& sketch) {
  UnitTree units(Tree::Texts::none);
  const Tree& tree = units.tree();
  FoldFinder folds(tree, documents);
  std::string scratch;
  for_each_kept_unit(sketch, units, [&](const SampledUnit& unit, const UnitNodes& own) {
    const auto next_that_matters = [&](NodeId id) { return tree.end(id) <= own.begin ? tree.end(id) : id + 1; };
    for (NodeId id = 1; id < own.end; id = next_that_matters(id)) {
      PathDescription* path = folds.find(id);
      const bool is_leaf = !tree[id].in_parts && tree.first_child(id) == tree.end(id);
      if (path == nullptr || !own.has(id) || !is_leaf) continue;
      if (!path->field.has_many_values || path->field.numbers == 0) continue;
      const ParsedValue parsed = parse_value(trim(tree.value(id, scratch)));
      if (parsed.kind == ValueKind::number) add_to(path->field.histogram, parsed.number, 1 / unit.probability);
    }
  });
}

}  // namespace statsreduce
