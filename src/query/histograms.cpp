// The distributions of numeric fields that have too many values to count, from the record sample.
#include <cmath>

#include "query/description.hpp"
#include "query/unit_tree.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kBins = 24;

void add_to_histogram(FoldedPath& path, double number, double weight) {
  const NumberRange& range = path.field.numbers;
  // Amounts that span orders of magnitude would all fall in the first of equal bins.
  path.logarithmic = std::max(-range.low, range.high) > 300 * std::max({1.0, range.low, -range.high});
  const auto scaled = [&](double x) { return path.logarithmic ? std::asinh(x) : x / 2; };
  const double place = (scaled(number) - scaled(range.low)) / (scaled(range.high) - scaled(range.low));
  path.histogram.resize(kBins);
  path.histogram[place > 0 ? std::min(kBins - 1, static_cast<std::size_t>(std::min(place, 1.0) * kBins)) : 0] += weight;
}

}  // namespace

void add_histograms(FoldedPath& root, const SketchData& sketch) {
  UnitTree units(Tree::Texts::left_out);
  const Tree& tree = units.tree();
  std::vector<FoldedPath*> folds{&root};
  std::map<std::pair<const FoldedPath*, std::uint64_t>, FoldedPath*> known;
  const auto fold_of = [&](NodeId id) -> FoldedPath* {
    FoldedPath* parent = folds[tree[id].parent];
    if (parent == nullptr || tree[id].path == nullptr) return nullptr;
    for (NodeId above = tree[id].parent; above != 0 && tree[id].kind == Node::element; above = tree[above].parent) {
      if (tree[above].path->local_hash == tree[id].path->local_hash && tree[above].name() == tree[id].name())
        return folds[above];
    }
    const auto [entry, added] = known.try_emplace({parent, tree[id].path->hash});
    const auto child =
        added ? std::ranges::find(parent->children, tree[id].path->name, &FoldedPath::name) : parent->children.end();
    return child != parent->children.end() ? entry->second = &*child : entry->second;
  };
  std::string scratch;
  for_each_kept_unit(sketch, units, [&](const KeptUnit&, const Owned& owned, double probability) {
    folds.resize(tree.size());
    for (NodeId id = 1; id < owned.end; id = id < owned.begin && tree.end(id) <= owned.begin ? tree.end(id) : id + 1) {
      FoldedPath* path = folds[id] = fold_of(id);
      const bool is_leaf = !tree[id].in_parts && tree.first_child(id) == tree.end(id);
      if (path == nullptr || !owned.has(id) || !is_leaf || !path->field.values.many || path->field.numbers.count == 0)
        continue;
      const Reading reading = read_value(trim(tree.value(id, scratch)));
      if (reading.kind == ValueKind::number) add_to_histogram(*path, reading.number, 1 / probability);
    }
  });
}

}  // namespace statsreduce
